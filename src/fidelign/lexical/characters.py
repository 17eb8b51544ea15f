"""What each character is to the stemmer, whatever its script."""

import unicodedata
from functools import cache
from typing import NamedTuple

import numpy as np
from anyascii import anyascii
from numpy.typing import NDArray

from fidelign.lexical import kernels
from fidelign.lexical.ragged import Ids

_MARKS = {mark: mark for mark in "?!:;(%$€£§&+=/@#*"} | {"؟": "?", "؛": ";", "٪": "%"}
_MARKS |= dict.fromkeys('"«»“”„「」『』', '"')
_MARKS |= dict.fromkeys("、،", ",")
_PAUSES = ",;:.!?—。、،؛؟।॥·։፣።"
_ALIKE = str.maketrans("kzyjw", "cciiv")  # Kontakt and contact, Prozess and process
_ALPHABETS = ("CYRILLIC", "GREEK", "ARMENIAN", "GEORGIAN")  # read as Latin, letter for letter
_DENSE_SCRIPTS = ("THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")


class Characters(NamedTuple):
    """A text, with an entry in each array for each character."""

    points: Ids
    roles: Ids
    codes: Ids  # what it is compared by
    lengths: Ids  # what it counts for
    capitals: NDArray[np.bool_]
    pausing: NDArray[np.bool_]


def describe(text: str) -> Characters:
    """Describe a text that is in the decomposed form NFKD."""
    points = np.frombuffer(text.encode("utf-32-le", "replace"), np.int32)
    indices = points.astype(np.intp)
    present = np.flatnonzero(np.bincount(indices))
    table = np.zeros((5, present[-1] + 1), np.int32)
    table[:, present] = np.array([_describe(chr(point)) for point in present]).T
    roles, codes, lengths = (row.take(indices) for row in table[:3])
    capitals, pausing = (row.astype(np.bool_).take(indices) for row in table[3:])
    return Characters(points, roles, codes, lengths, capitals, pausing)


def length_before(text: str) -> NDArray[np.int64]:
    """The length of the text before each of its characters, as stems' places count it."""
    return np.cumsum([0, *map(_length, text)])


@cache
def _length(character: str) -> int:
    return sum(_describe(part)[2] for part in unicodedata.normalize("NFKD", character))


@cache
def _describe(character: str) -> tuple[int, int, int, bool, bool]:
    return *_compared(character.casefold()[0]), character.isupper(), character in _PAUSES


def _compared(character: str) -> tuple[int, int, int]:
    """A character's role, the code that it is compared by, and the length that it counts for."""
    code = ord(character)
    if character.isdecimal():
        return kernels.DIGIT, int(character), 1
    if character == ",":
        return kernels.GROUPING, code, 1
    if character in _MARKS:
        return kernels.PUNCTUATION, ord(_MARKS[character]), 1
    if unicodedata.combining(character) or character in "\u00ad\u200c\u200d":
        return kernels.SILENT, 0, 0
    if unicodedata.category(character)[0] not in "LM":
        return kernels.GROUPING if character in ".'" else kernels.BREAK, 0, not character.isspace()
    name = unicodedata.name(character, "")
    if name.startswith("CJK"):
        return kernels.IDEOGRAPH, code, 3  # one says about as much as three Latin letters
    if name.startswith(("HIRAGANA", "KATAKANA")):
        return kernels.SYLLABLE, code, 2
    if name.startswith(_DENSE_SCRIPTS):
        return kernels.UNSPACED_LETTER, code, 1
    if name.startswith(_ALPHABETS):
        character = anyascii(character).lower()[:1]
        if not character.isalpha():  # the soft sign, for one
            return kernels.SILENT, 0, 1
    return kernels.LETTER, ord(character.translate(_ALIKE)), 1
