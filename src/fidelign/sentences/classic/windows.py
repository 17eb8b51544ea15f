"""Searching a rectangle with no anchors inside it, one window at a time.

A short text is one window, so its search is exact. Of a longer one only each window's first part is
kept, and the next window starts where that ends. So the cost is linear, and drift does no harm.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from fidelign.lexical.ragged import Places, Scores
from fidelign.sentences import lattice, stretches
from fidelign.sentences.band import Band, around, guide
from fidelign.sentences.lattice import NO_PATH, Path

_EXACT = 1_000_000  # cells
_ROWS, _KEPT_ROWS, _RADIUS = 600, 400, 80  # of a window
_LEAST_CHANCE = 1e-6


class Search(NamedTuple):
    """The likeliest path, and every two-sided bead that has a chance. Values are probabilities."""

    path: Path
    rivals: Path


def search(
    rectangles: Iterable[Places],
    ends: tuple[Places, Places],
    shapes: Places,
    score: Callable[[Band], Scores],
) -> Search:
    """Search each rectangle. ``ends`` holds each side's length before its boundaries."""
    paths, rivals = [NO_PATH], [NO_PATH]
    for start, stop in rectangles:
        while not stretches.is_empty(corners := np.array([start, stop])):
            exact = (stop - start).prod() <= _EXACT
            last = exact or stop[0] - start[0] <= _ROWS
            if not last:
                corners[1] = start[0] + _ROWS, guide(corners, *ends, _ROWS + 1)[-1]
            band = around(corners, guide(corners, *ends), _EXACT if exact else _RADIUS, 0)
            table = score(band)
            path = lattice.best_beads(band, shapes, table)
            path = path.only(last | (path.beads[:, 1] <= start[0] + _KEPT_ROWS))
            start = path.beads[-1, 1::2]
            likely = lattice.likely_matches(band, shapes, table, _LEAST_CHANCE)
            paths.append(path)
            rivals.append(likely.only(likely.beads[:, 1] <= start[0]))
        paths.append(stretches.leftovers(corners))
    return Search(lattice.joined(paths), lattice.joined(rivals))
