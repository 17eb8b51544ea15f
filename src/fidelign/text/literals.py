"""The numbers and addresses in a text, which a translation must copy exactly."""

import re

from fidelign.core.spacing import UNSPACED

LITERAL = re.compile(
    rf"""(?<![A-Za-z0-9])(?:
        (?:[a-z]{{3,8}}://|www\.)
        [^\s<>"“”«»{UNSPACED}]*(?:\([\w-]*\)|[\w/=\#&%~-](?<![{UNSPACED}]))
      | [A-Za-z0-9][A-Za-z0-9.+_-]{{0,63}}@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+
      | (?:[A-Za-z0-9-]{{1,63}}\.){{1,5}}(?:com|org|net|edu|gov|io|eu|de|fr|uk|ch|cn)\b
        (?:/[!-~]*\w)?
      | (?<![0-9][.,])(?>[A-Za-z]*[0-9]+(?:(?:[.,:/-]|[A-Za-z]+)[0-9]+)*(?:[A-Z]+\b)?)
        (?!\s?[十百千万萬亿億])  # these change the digits
    )""",
    re.VERBOSE,
)
