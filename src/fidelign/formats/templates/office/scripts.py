"""Word processors keep a language, a size and a weight for each of three classes of script."""

import re
from typing import Literal
from unicodedata import bidirectional

ScriptClass = Literal["western", "asian", "complex"]

_RIGHT_TO_LEFT = {"ar", "ckb", "dv", "fa", "he", "iw", "ks", "prs", "ps", "sd", "syr"}
_RIGHT_TO_LEFT |= {"ug", "ur", "yi"}
_RIGHT_TO_LEFT_SCRIPTS = {"adlm", "arab", "hebr", "nkoo", "syrc", "thaa"}
_ASIAN = {"ja", "ko", "yue", "zh"}
_COMPLEX = {"as", "bn", "bo", "dz", "gu", "hi", "km", "kn", "lo", "ml", "mr", "my", "ne", "or"}
_COMPLEX |= {"pa", "sa", "si", "ta", "te", "th"}
_LATIN = re.compile(r"([A-Za-zÀ-ÖØ-öø-ɏ](?:[ -~À-ɏ]*[0-9A-Za-zÀ-ÖØ-öø-ɏ])?)")


def subtags(language: str) -> tuple[str, str, str]:
    """The language, the script and the region.

    >>> subtags("zh-hant-tw"), subtags("de")
    (('zh', 'Hant', 'TW'), ('de', '', ''))
    """
    first, *rest = language.split("-")
    script = next((each for each in rest if len(each) == 4), "")
    return first.lower(), script.title(), next((e for e in rest if len(e) == 2), "").upper()


def is_right_to_left(language: str) -> bool:
    """By the tag's script if it has one."""
    first, script, _ = subtags(language)
    return script.lower() in _RIGHT_TO_LEFT_SCRIPTS if script else first in _RIGHT_TO_LEFT


def script_class(language: str) -> ScriptClass:
    """Which of a run's three languages this one is."""
    first, script, _ = subtags(language)
    if is_right_to_left(language) or (first in _COMPLEX and script != "Latn"):
        return "complex"
    return "asian" if first in _ASIAN and script != "Latn" else "western"


def has_right_to_left(text: str) -> bool:
    """Whether any letter runs from right to left."""
    return not text.isascii() and not {"R", "AL"}.isdisjoint(map(bidirectional, set(text)))


def by_direction(text: str) -> list[tuple[str, bool]]:
    """Right-to-left text in parts, and whether each is a Latin phrase within it."""
    return [(part, bool(n % 2)) for n, part in enumerate(_LATIN.split(text)) if part]
