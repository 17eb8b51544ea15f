"""Word processors keep a language, a size and a weight for each of three classes of script."""

import re
from typing import Literal
from unicodedata import bidirectional

from fidelign.text.codes import is_right_to_left, subtags

ScriptClass = Literal["western", "asian", "complex"]

_ASIAN = {"ja", "ko", "yue", "zh"}
_COMPLEX = {"as", "bn", "bo", "dz", "gu", "hi", "km", "kn", "lo", "ml", "mr", "my", "ne", "or"}
_COMPLEX |= {"pa", "sa", "si", "ta", "te", "th"}
_LATIN = re.compile(r"([A-Za-zÀ-ÖØ-öø-ɏ](?:[ -~À-ɏ]*[0-9A-Za-zÀ-ÖØ-öø-ɏ])?)")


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
