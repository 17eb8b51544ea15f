"""Language codes as people put them in file names and column headings."""

_TWO_LETTERS = (
    "af am ar az be bg bn bs ca cs cy da de el en eo es et eu fa fi fr ga gl gu he hi hr hu hy id "
    "is it ja ka kk km kn ko la lb lo lt lv mk ml mn mr ms mt my nb ne nl nn no pa pl ps pt ro ru "
    "sk sl sq sr sv sw ta te th tl tr uk ur uz vi zh cn jp"
)
_THREE_LETTERS = "ara chi deu dut eng fra fre ger ita jpn kor nld pol por rus spa zho src tgt trg"

# A regular expression for a lower-case code, with a region or script or without.
LANGUAGE_CODE = f"(?:{_TWO_LETTERS} {_THREE_LETTERS})(?:[-_][a-z]{{2,4}})?".replace(" ", "|")
