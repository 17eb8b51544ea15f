"""The phrase table, in flat arrays. A phrase is known by a 64-bit hash of its words."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fidelign.lexical.ragged import Ids, Places

LONGEST = 6  # words on a side. A byte has a bit for each
Hashes = NDArray[np.uint64]
Halves = NDArray[np.float16]

_MIX = np.uint64(0x9E3779B97F4A7C15)  # stored keys depend on it


class PhraseTable(NamedTuple):
    """Phrase n has the entries from ``starts[n]``, and entry e the forms from ``places[e]``."""

    keys: Hashes  # in order
    starts: Places
    next_order: Halves  # [phrases, orientations]: log chances for the phrase that follows
    features: Halves  # [entries, STORED]
    own_order: Halves  # [entries, orientations]
    places: Places
    forms: Ids
    links: NDArray[np.uint8]  # for each form, a bit for each source word that it is linked to

    def find(self, keys: Hashes) -> Places:
        """The number of each source phrase, or -1."""
        places = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        return np.where(self.keys[places] == keys, places, -1)


def hashes(words: Ids, firsts: NDArray[Any], sizes: NDArray[Any]) -> Hashes:
    """Of the phrases that start at these places."""
    found, running = np.zeros(len(firsts), np.uint64), np.zeros(len(words), np.uint64)
    for size in range(1, min(int(sizes.max(initial=0)), len(words)) + 1):
        running = mixed(running[: len(words) - size + 1], words[size - 1 :].astype(np.uint64))
        own = sizes == size
        found[own] = running[firsts[own]]
    return found


def mixed(first: Hashes, second: Hashes) -> Hashes:
    """A hash of two numbers in turn."""
    both = (first * _MIX + second + np.uint64(2)) * _MIX
    both ^= both >> np.uint64(29)
    return both
