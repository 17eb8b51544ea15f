"""What a column's heading or a JSON key says about the text under it."""

import re
import unicodedata
from typing import NamedTuple

from fidelign.text.codes import base, language_called

_NAMES = {
    "source": "source src original quelle ausgangstext origen",
    "target": "target tgt trg translation ziel übersetzung cible traduction destino traducción",
}
_SIDES = {name: side for side, names in _NAMES.items() for name in names.split()}
_FILLER = "text|sentence|segment|string"
_SIDE = re.compile(rf"(?i)({'|'.join(_SIDES)})(?:[ _-]?(?:{_FILLER})s?)?(?:[ _:(\[-]+(.*?)[)\]]?)?")
_NAME = re.compile(rf"(?i)(?:(?:{_FILLER})[ _])?(.+?)(?:[ _](?:{_FILLER}))?(?: [(\[](.+)[)\]])?")
_TAG = re.compile(r"[A-Za-z]{2,3}(?:[-_][A-Za-z0-9]{2,8})*")


class Heading(NamedTuple):
    """The side, which is "source" or "target", and the language. Either may be empty."""

    side: str = ""
    language: str = ""


def read_heading(text: str) -> Heading:
    """What a heading names.

    >>> [tuple(read_heading(text)) for text in ("Source (de)", "English", "pt_BR", "source file")]
    [('source', 'de'), ('', 'en'), ('', 'pt-BR'), ('', '')]
    """
    text = unicodedata.normalize("NFKC", text).strip().removesuffix(":")
    if not (found := _SIDE.fullmatch(text)):
        return Heading("", _language(text))
    side, rest = _SIDES.get(found[1].lower(), ""), found[2] or ""
    if "(" in text and _TAG.fullmatch(rest):
        return Heading(side, rest.replace("_", "-"))
    if rest and (rest.lower() in ("id", "no") or not _language(rest)):
        return Heading()
    return Heading(side, _language(rest))


def is_numbering(text: str) -> bool:
    """Whether this is more likely to head row numbers than Indonesian or Norwegian."""
    return text.lower() in ("id", "no")


def plain_name(text: str) -> str:
    """A heading as ``details`` would spell it."""
    return text.strip().lower().replace("_", " ")


def _language(text: str) -> str:
    """From de, deu, de_CH, German, German (de-CH) or German (Switzerland)."""
    if len(text) > 40 or not (found := _NAME.fullmatch(text)):
        return ""
    name, remark = found[1], found[2] or ""
    called = language_called(name) or ""
    for spelt in remark, name:
        if called and _TAG.fullmatch(spelt) and base(spelt) == base(called) and len(spelt) > 3:
            return spelt.replace("_", "-")
    return called
