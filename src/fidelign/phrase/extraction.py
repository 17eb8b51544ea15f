"""Every pair of phrases that agrees with the word links (Och and Ney 2004, section 3.2)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fidelign.core.compilation import kernel
from fidelign.lexical.ragged import Ids, Places

# How the source of a phrase lies to that of the phrase before it in the translation.
MONOTONE, SWAP, FORWARD, BACKWARD = range(4)
ORIENTATIONS = 4

# Where each side starts and how long it is, its own orientation, and that of what follows it.
SIGHTING = np.dtype([
    ("source", "i4"), ("target", "i4"), ("source_size", "u1"), ("target_size", "u1"),
    ("before", "u1"), ("after", "u1"),
])  # fmt: skip


def extract(
    links: NDArray[np.int32], source_starts: Places, target_starts: Places, longest: int, slack: int
) -> NDArray[Any]:
    """A ``SIGHTING`` for each. Tokens are counted through the corpus.

    The four ends of a pair have at most ``slack`` words without a link between them.
    """
    reaches = reach(links, source_starts[-1]), reach(links[::-1], target_starts[-1])
    arguments = *reaches, source_starts, target_starts, longest, slack
    sightings = np.empty(_extract(*arguments, np.empty(0, SIGHTING)), SIGHTING)
    _extract(*arguments, sightings)
    return sightings


def reach(links: NDArray[np.int32], size: int) -> Ids:
    """[size, 2]: the first and last token that each is linked to. With no link, the last is -1."""
    first, last = np.full(size, 2**31 - 1, np.int32), np.full(size, -1, np.int32)
    np.minimum.at(first, links[0], links[1])
    np.maximum.at(last, links[0], links[1])
    return np.column_stack([first, last])


@kernel()
def _linked(reaches: Ids, at: int, stop: int, step: int) -> int:
    """The nearest token from here on that has a link, or else the stop."""
    while at != stop and reaches[at, 1] < 0:
        at += step
    return at


@kernel()
def _extract(
    source: Ids, target: Ids, source_starts: Places, target_starts: Places, longest: int,
    slack: int, found: NDArray[Any],
) -> int:  # fmt: skip
    """Counts the sightings, and writes those for which there is room."""
    count = 0
    for pair in range(len(source_starts) - 1):
        first, end = source_starts[pair], source_starts[pair + 1]
        low, high = target_starts[pair], target_starts[pair + 1]
        for a in range(first, end):
            c, d = high, low
            for b in range(a + 1, min(a + longest, end) + 1):
                c, d = min(c, source[b - 1, 0]), max(d, source[b - 1, 1] + 1)
                agrees = 0 < d - c <= longest
                for at in range(c, d if agrees else c):
                    agrees &= target[at, 0] >= a and target[at, 1] < b
                spare = slack - (_linked(source, a, b, 1) - a)
                spare -= b - 1 - _linked(source, b - 1, a - 1, -1)
                if not agrees or spare < 0:
                    continue
                left, right = _linked(source, a - 1, first - 1, -1), _linked(source, b, end, 1)
                earlier, later = _linked(target, c - 1, low - 1, -1), _linked(target, d, high, 1)
                if earlier < low:
                    before = MONOTONE if left < first else FORWARD
                elif target[earlier, 1] < a:
                    before = MONOTONE if target[earlier, 1] == left else FORWARD
                else:
                    before = SWAP if target[earlier, 0] == right else BACKWARD
                if later == high:
                    after = MONOTONE if right == end else FORWARD
                elif target[later, 0] >= b:
                    after = MONOTONE if target[later, 0] == right else FORWARD
                else:
                    after = SWAP if target[later, 1] == left else BACKWARD
                for start in range(max(earlier + 1, d - longest, c - spare), c + 1):
                    for stop in range(d, min(later, start + longest, d + spare - (c - start)) + 1):
                        if count < len(found):
                            own = found[count]
                            own.source, own.source_size, own.before = a, b - a, before
                            own.target, own.target_size, own.after = start, stop - start, after
                        count += 1
    return count
