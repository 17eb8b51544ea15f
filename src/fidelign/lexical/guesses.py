"""Likely translations that are known before anything is aligned."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from fidelign.lexical import kernels
from fidelign.lexical.ragged import Ids, Places, Ragged, Scores, expand
from fidelign.lexical.stems import Stems

GUESSES = 4  # for each source stem
# The chance that a stem recurs unchanged in the translation, by its kind, from WORD to TAG.
RECURS = np.array([0.6, 0.15, 0.85, 0.5, 0.7, 0.8, 0.85])
_MOST = 0.85  # all the guesses for one stem together
_LONGEST_PHRASE = 4  # stems


class WordList(NamedTuple):
    """Phrases with their translations, and the chance that a translator takes the one given."""

    entries: Sequence[tuple[str, str]]
    chance: float


class StemList(NamedTuple):
    """Source and target stems by their hashes, and the chance that each gives the other."""

    source: Places
    target: Places
    chances: Scores

    def __repr__(self) -> str:  # NumPy's leaves out the middle
        data = self.source.tobytes() + self.target.tobytes() + self.chances.tobytes()
        return f"StemList({hashlib.sha256(data).hexdigest()})"


KnownWords = WordList | StemList


class Guesses(NamedTuple):
    """A row for each source stem: target stems, padded with -1, and their chances."""

    partners: Ids
    chances: Scores


def guess_translations(stems: Stems, lists: Iterable[KnownWords] = ()) -> Guesses:
    """From the stems that both languages share, and from word lists in either direction.

    A guess counts for less when one of its stems is much commoner than the other.
    """
    size = len(stems.kinds)
    counts = [np.bincount(bags.values, minlength=size) for bags in (stems.source, stems.target)]
    shared = np.flatnonzero(np.minimum(*counts))
    found = [(shared, shared, RECURS[stems.kinds[shared]])]
    for each in lists:
        if isinstance(each, StemList):
            source, target = stems.numbers(each.source), stems.numbers(each.target)
            present = np.append(counts[0], 0)[source] * np.append(counts[1], 0)[target] > 0
            found.append((source[present], target[present], each.chances[present]))
        elif each.entries:
            first, second = (stems.look_up(side) for side in zip(*each.entries, strict=True))
            ways = _listed(stems, counts, first, second), _listed(stems, counts, second, first)
            source, target, share = max(ways, key=lambda way: way[2].sum())
            found.append((source, target, each.chance * share))
    source, target, chances = map(np.concatenate, zip(*found, strict=True))
    own, theirs = counts[0][source], counts[1][target]
    chances *= np.minimum(own, theirs) / np.maximum(own, theirs)

    order = np.argsort(-chances, kind="stable")
    order = order[np.sort(np.unique((source * size + target)[order], return_index=True)[1])]
    order = order[np.argsort(source[order], kind="stable")]
    ranks = np.arange(len(order)) - np.searchsorted(source[order], source[order])
    order, ranks = order[ranks < GUESSES], ranks[ranks < GUESSES]
    source, target, chances = source[order], target[order], chances[order]
    for side in (source, target):
        chances = chances / np.maximum(np.bincount(side, chances)[side] / _MOST, 1)

    width = ranks.max(initial=0) + 1
    guesses = Guesses(np.full((size, width), -1, np.int32), np.zeros((size, width), np.float32))
    guesses.partners[source, ranks], guesses.chances[source, ranks] = target, chances
    return guesses


def _listed(
    stems: Stems, counts: list[Places], source: Ragged, target: Ragged
) -> tuple[Places, Places, Scores]:
    """Each pair of stems in the entries that occur in the text, and its share of its entry."""
    usable = np.ones(len(source.starts) - 1, np.bool_)
    for phrases, count in zip((source, target), counts, strict=True):
        sizes = np.diff(phrases.starts)
        absent = np.append((count == 0) | (stems.kinds == kernels.MARK), True)[phrases.values]
        usable[np.repeat(np.arange(len(sizes)), sizes)[absent]] = False
        usable &= sizes <= _LONGEST_PHRASE
    entries = np.flatnonzero(usable)
    holders, own = expand(source.starts[entries], source.starts[entries + 1])
    entries = entries[holders]
    holders, theirs = expand(target.starts[entries], target.starts[entries + 1])
    pairs = (np.diff(source.starts) * np.diff(target.starts))[entries[holders]]
    return (
        source.values[own[holders]].astype(np.int64),
        target.values[theirs].astype(np.int64),
        (1 / np.sqrt(pairs)).astype(np.float32),
    )
