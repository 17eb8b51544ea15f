"""Sentences as bags of stems, in any script and with no knowledge of the language.

A stem is a word's first letters without case or accents, a number, or a telling punctuation
mark. Scripts without spaces give single ideographs, pairs of kana or triples of letters instead.
Both languages share one vocabulary, so a cognate or a number is the same stem on both sides.
"""

import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fidelign.words import kernels
from fidelign.words.ragged import Ids, Places, Ragged, offsets

_CHUNK = 10_000  # sentences held as code points at once
_MARKS = {mark: mark for mark in "?!:;(%$€£§&+=/@#*"} | {"؟": "?", "؛": ";", "٪": "%"}
_MARKS |= dict.fromkeys('"«»“”„「」『』', '"')
_MARKS |= dict.fromkeys("、،", ",")
_ALIKE = str.maketrans("kzyj", "ccii")  # Kontakt and contact, Prozess and process
_DENSE_SCRIPTS = ("THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")


class Stems(NamedTuple):
    """The distinct stems of each sentence."""

    source: Ragged
    target: Ragged
    kinds: NDArray[np.uint8]  # for each stem: WORD, SHORT_WORD, NUMBER or MARK
    source_lengths: Places  # each sentence's length, in Latin letters or their like
    target_lengths: Places


def find_stems(source: Sequence[str], target: Sequence[str]) -> Stems:
    """Number the stems of all the sentences of two languages."""
    sentences = [*source, *target]
    chunks = [_keys(sentences[at : at + _CHUNK]) for at in range(0, len(sentences), _CHUNK)]
    keys, counts, lengths = (np.concatenate(part) for part in zip(*chunks, strict=True))
    values, starts, kinds = kernels.number_stems(keys, offsets(counts))
    split = len(source)
    return Stems(
        Ragged(values[: starts[split]], starts[: split + 1]),
        Ragged(values[starts[split] :], starts[split:] - starts[split]),
        kinds,
        lengths[:split],
        lengths[split:],
    )


def _keys(sentences: Sequence[str]) -> tuple[Places, Places, Places]:
    folded = [unicodedata.normalize("NFKD", sentence).casefold() for sentence in sentences]
    points = np.frombuffer("".join(folded).encode("utf-32-le", "replace"), np.int32).copy()
    present = np.flatnonzero(np.bincount(points))
    table: Ids = np.zeros((points.max(initial=0) + 1, 3), np.int32)
    table[present] = np.array([_describe(chr(point)) for point in present]).reshape(-1, 3)
    return kernels.stem_keys(points, offsets(np.array([len(text) for text in folded])), table)


@cache
def _describe(character: str) -> tuple[int, int, int]:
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
    return kernels.LETTER, ord(character.translate(_ALIKE)), 1
