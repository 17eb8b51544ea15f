"""What the word aligner knows of each word before it has aligned anything."""

import re
import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import count
from typing import NamedTuple

import numpy as np
from anyascii import anyascii
from numpy.typing import NDArray

from fidelign.lexical.linking.arrays import Settings
from fidelign.lexical.ragged import Ids, Places, Scores
from fidelign.text.tokens import has_spaces

PREFIXES = (3, 5)  # letters of the stems that a word backs off to, shortest first
LEVELS = len(PREFIXES) + 1
CLASSES = 1024
_OWN_CLASS = 150  # so many of the commonest words
_ALIKE = str.maketrans("kzyjwq", "csiivc", "h")
_DOUBLED = re.compile(r"(.)(?=\1)")
_ACCENT = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u0652]")
WORD, MARK, NUMBER = range(3)


class Traits(NamedTuple):
    """One language, by word. A group is the words that share a stem at one level, or one word.

    Words of one class move alike between languages: a common word has its own, and others that
    of their last letters. A spelling has a bit for each pair of letters, as Latin letters.
    """

    groups: Ids  # [word, level]
    rarities: Scores  # for each group: the text has so many tokens for one of its own
    novelties: Scores  # the odds of a word, before anything is known of what explains it
    classes: Ids
    spellings: NDArray[np.uint64]
    kinds: Ids
    lengths: Ids


def find_traits(words: Sequence[str], counts: Places, settings: Settings) -> Traits:
    """Groups and classes are numbered as they first occur, so more words do not change them."""
    groups, classes = (defaultdict[object, int](count().__next__) for _ in range(2))
    common = np.sort(counts)[-_OWN_CLASS:][:1].clip(5).sum()
    # The common words take their classes first, in case there are more endings than classes.
    for number in np.flatnonzero(counts >= common)[: 2 * _OWN_CLASS].tolist():
        classes[number]
    rows, spellings = [], []
    for number, word in enumerate(words):
        bare = (
            word
            if word.isascii()
            else unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", word)))
        )
        kind = NUMBER if word[0].isdigit() else WORD if any(map(str.isalpha, word)) else MARK
        dense = not has_spaces(word) or "가" <= word[0] <= "힣"
        sizes = [
            None if kind == NUMBER else level + 1 if dense else size
            for level, size in enumerate(PREFIXES)
        ]
        own = [groups[level, bare[:size]] for level, size in enumerate(sizes)]
        ending = (kind,) if kind else word[-1 if dense else -2 :]
        moves = min(classes[number if number in classes else ending], CLASSES - 1)
        rows.append((*own, groups[word], moves, kind, len(word) * (2 if dense else 1)))
        spellings.append(_spelling(word, kind))
    table = np.array(rows, np.int32).reshape(len(words), LEVELS + 3)
    totals, tokens = np.bincount(table[:, :LEVELS].ravel(), counts.repeat(LEVELS)), counts.sum() + 1
    return Traits(
        table[:, :LEVELS].copy(),
        (tokens / np.maximum(totals, 1)).astype(np.float32),
        ((tokens / (counts.clip(1) + 0.5) / settings.vocabulary) ** settings.rare).astype(
            np.float32
        ),
        table[:, LEVELS].copy(),
        np.array(spellings, np.uint64),
        table[:, LEVELS + 1].copy(),
        table[:, LEVELS + 2].copy(),
    )


def _spelling(word: str, kind: int) -> int:
    latin = word if word.isascii() else anyascii(word).lower()
    if kind == WORD:
        latin = _DOUBLED.sub("", latin.replace("ph", "f").translate(_ALIKE))
    else:
        latin = latin.replace(",", ".").replace("''", '"').replace("<<", '"').replace(">>", '"')
    data = f"^{latin[:14]}{'$' * (kind != WORD)}".encode()
    return sum(set(map(_bit, data, data[1:])))


@cache
def _bit(first: int, second: int) -> int:
    return 1 << (zlib.crc32(bytes((first, second))) * 0x9E3779B1 >> 26 & 63)
