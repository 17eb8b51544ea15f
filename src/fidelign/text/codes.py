"""Languages as people name them in file names, addresses, links and column headings."""

import re
import unicodedata

_TWO_LETTERS = (
    "af am ar az be bg bn bs ca cs cy da de el en eo es et eu fa fi fr ga gl gu he hi hr hu hy id "
    "is it ja ka kk km kn ko la lb lo lt lv mk ml mn mr ms mt my nb ne nl nn no pa pl ps pt ro ru "
    "sk sl sq sr sv sw ta te th tl tr uk ur uz vi zh cn jp"
)
_THREE_LETTERS = "ara chi deu dut eng fra fre ger ita jpn kor nld pol por rus spa zho src tgt trg"

# A regular expression for a lower-case code, with a region or script or without.
LANGUAGE_CODE = f"(?:{_TWO_LETTERS} {_THREE_LETTERS})(?:[-_][a-z]{{2,4}})?".replace(" ", "|")

# Each row has a language's code, its three-letter codes, and what it is called.
_TABLE = """
ar ara arabic العربية عربي arabe|bg bul bulgarian български|bn ben bengali বাংলা
ca cat catalan català|cs ces cze czech čeština česky cz|cy cym welsh cymraeg|da danish dansk
de deu ger german deutsch deutsche allemand allemande alemán tedesco ドイツ語
el ell greek ελληνικά|eo epo esperanto|et estonian eesti|eu eus basque euskara
en eng english englisch englische anglais anglaise inglés inglês inglese английский 英语 英文 英語
es spa spanish español española espanol castellano spanisch espagnol
fa fas persian farsi فارسی|fi finnish suomi suomeksi|ga gle irish gaeilge|gl glg galician galego
fr fra fre french français française francais französisch francés francese フランス語
he heb hebrew עברית|hi hin hindi हिन्दी हिंदी|hr hrv croatian hrvatski|hu hun hungarian magyar
id indonesian indonesia|is isl icelandic íslenska|it ita italian italiano italiana italien
ja jpn jp japanese 日本語 日语 japonais japanisch|ko kor kr korean 한국어
lt lithuanian lietuvių|lv lav latvian latviešu|ms msa malay melayu|mt mlt maltese malti
nb nob bokmål|nl nld dut dutch nederlands nederlandse|nn nno nynorsk|no norwegian norsk
pl pol polish polski polska|pt por portuguese português portuguesa portugais
ro ron romanian română|ru rus russian русский русская русском russisch russe
sk slk slovak slovenčina slovensky|sl slv slovenian slovene slovenščina|sq sqi albanian shqip
sr srp serbian српски srpski|sv swe swedish svenska|sw swa swahili kiswahili|ta tamil தமிழ்
th tha thai ไทย ภาษาไทย|tr tur turkish türkçe|uk ukr ua ukrainian українська|ur urd urdu اردو
vi vietnamese việt|zh zho chi cn chinese 中文 汉语 中国語 chinois chinesisch
zh-Hans 简体中文 简体 simplified|zh-Hant 繁體中文 正體中文 繁體 traditional
"""
_ROWS = [row.split() for row in re.split(r"[|\n]", _TABLE.strip())]
_CODES = {code: code for code in _TWO_LETTERS.split()}
_CODES |= {name: code for code, *names in _ROWS for name in names}
_REGION = r"(?:[-_](?:hans|hant|latn|cyrl|419))?(?:[-_][a-z]{2})?"
_WORD = "|".join(sorted(_CODES, key=len, reverse=True))
_MARK = rf"({_WORD})({_REGION})"
_MARK_ANYWHERE = re.compile(
    rf"(?:\b(?:lang|language|locale|hl)=)?(?<![^\W_])(?:{_MARK}|src|tgt|trg)(?![^\W_])"
)
# A parameter; the end of a file's name; a folder; the start of a file's name; a host's name.
_MARK_PLACES = [
    re.compile(pattern)
    for pattern in (
        rf"[?&](?:lang|language|locale|hl|l)={_MARK}(?:&|$)",
        rf"[-_. (\[/]{_MARK}[)\]]?(?:\.\w+){{0,2}}$",
        rf".*/{_MARK}/",
        rf"/{_MARK}[-_. ][^/]*$",
        rf"://{_MARK}\.",
    )
]
_RIGHT_TO_LEFT = {"ar", "ckb", "dv", "fa", "he", "iw", "ks", "prs", "ps", "sd", "syr"}
_RIGHT_TO_LEFT |= {"ug", "ur", "yi"}
_RIGHT_TO_LEFT_SCRIPTS = {"adlm", "arab", "hebr", "nkoo", "syrc", "thaa"}


def base(tag: str) -> str:
    """A tag's language, without its script or region."""
    return re.split("[-_]", tag)[0].lower()


def subtags(language: str) -> tuple[str, str, str]:
    """The language, the script and the region.

    >>> subtags("zh-hant-tw"), subtags("de")
    (('zh', 'Hant', 'TW'), ('de', '', ''))
    """
    first, *rest = re.split("[-_]", language)
    script = next((each for each in rest if len(each) == 4), "")
    return first.lower(), script.title(), next((e for e in rest if len(e) == 2), "").upper()


def is_right_to_left(language: str) -> bool:
    """By the tag's script if it has one."""
    first, script, _ = subtags(language)
    return script.lower() in _RIGHT_TO_LEFT_SCRIPTS if script else first in _RIGHT_TO_LEFT


def are_variants(tags: tuple[str, str] | None) -> bool:
    """Whether these are one language, such as en-US and en-GB."""
    return tags is not None and base(tags[0]) == base(tags[1])


def is_reversed(given: tuple[str, str], own: tuple[str, str]) -> bool | None:
    """Whether two pairs of tags face opposite ways. None if they are not the same languages.

    >>> [is_reversed(given, ("en-US", "fr")) for given in (("en", "FR"), ("fr", "en"))]
    [False, True]
    """
    for plain in (
        lambda tag: tag.lower().replace("_", "-"),
        lambda tag: _CODES.get(base(tag), base(tag)),
    ):
        ours, theirs = list(map(plain, own)), list(map(plain, given))
        if ours in (theirs, theirs[::-1]):
            return ours != theirs
    return None


def language_called(word: str) -> str | None:
    """The tag for a language's name or code.

    >>> [language_called(word) for word in ("Deutsch", "pt_BR", "literature")]
    ['de', 'pt-br', None]
    """
    found = re.fullmatch(_MARK, word.lower())
    return found and _tag(found)


def language_name(tag: str) -> str:
    """In English, or else the tag.

    >>> language_name("de-CH"), language_name("fi"), language_name("xx")
    ('German', 'Finnish', 'xx')
    """
    names = (name for code, *own in _ROWS if code == base(tag) for name in own)
    return next((name.title() for name in names if len(name) > 3), tag)


def marks_in_name(name: str) -> list[str]:
    """The languages that a path or an address may be marked with, the likeliest first.

    >>> [marks_in_name(name) for name in ("fr-FR/user_id.html", "b.zh-cn.txt", "tour-de-ski.txt")]
    [['id', 'fr-fr'], ['zh-cn'], []]
    """
    name = "/" + unicodedata.normalize("NFC", name).lower()
    return [_tag(found) for place in _MARK_PLACES if (found := place.search(name))]


def language_in_name(name: str) -> str | None:
    """The first of those."""
    return next(iter(marks_in_name(name)), None)


def without_marks(name: str) -> str:
    """A lower-case name without anything that may be a language's mark."""
    return _MARK_ANYWHERE.sub("", name)


def _tag(found: re.Match[str]) -> str:
    return (_CODES[found[1]] + found[2].replace("_", "-")).lower()
