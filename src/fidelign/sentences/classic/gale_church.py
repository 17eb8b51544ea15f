"""Gale and Church (1993), "A program for aligning sentences in bilingual corpora".

Lengths are in characters. Paragraphs are aligned first, and then the sentences within them.
"""

import numpy as np

from fidelign.lexical.ragged import Places, offsets
from fidelign.sentences import lattice, stretches
from fidelign.sentences.bitext import Bitext
from fidelign.sentences.classic import kernels, windows
from fidelign.sentences.lattice import Path

SHAPES = lattice.shapes((1, 1), (2, 1), (1, 2), (2, 2))
PRIORS = np.log([0.0099, 0.0099, 0.89, 0.089, 0.089, 0.011])  # the paper's table 5
_LIKE_COUNTS = 1.5  # beyond this ratio, the two sides do not mean the same by a paragraph


class GaleChurch:
    """``ratio`` is the paper's c. By default it is the ratio of each pair's whole lengths."""

    def __init__(self, bitext: Bitext, ratio: float | None = None) -> None:
        self._bitext, self._ratio = bitext, ratio
        source, target = (
            offsets(np.fromiter(map(len, text.sentences), np.int64)) for text in bitext.texts
        )
        self._ends = source, target
        self._breaks = [np.flatnonzero(text.paragraph_ends) + 1 for text in bitext.texts]

    def align(self, pair: int) -> Path:
        """One pair's beads, with their probabilities."""
        corners = self._bitext.corners(pair)
        x, y = (max(int(np.ptp(self._ends[side][corners[:, side]])), 1) for side in (0, 1))
        ratio = float(self._ratio or y / x)
        rectangles = stretches.between_pins(corners, self._bitext.pins[pair])
        blocks = [block for each in rectangles for block in self._paragraphs(each, ratio)]
        return _search(blocks, self._ends, ratio)

    def _paragraphs(self, corners: Places, ratio: float) -> list[Places]:
        """A rectangle for each bead of paragraphs."""
        rows, columns = (
            np.unique([first, *breaks[slice(*np.searchsorted(breaks, (first, end)))], end])
            for breaks, (first, end) in zip(self._breaks, corners.T, strict=True)
        )
        fewer, more = sorted((len(rows) - 1, len(columns) - 1))
        if fewer < 2 or more > _LIKE_COUNTS * fewer:
            return [corners]
        whole = np.array([(0, 0), (len(rows) - 1, len(columns) - 1)])
        beads = _search([whole], (self._ends[0][rows], self._ends[1][columns]), ratio).beads
        return list(np.stack([rows[beads[:, :2]], columns[beads[:, 2:]]], axis=2))


def _search(rectangles: list[Places], ends: tuple[Places, Places], ratio: float) -> Path:
    return windows.search(
        rectangles,
        ends,
        SHAPES,
        lambda band: kernels.score_differences(band, SHAPES, PRIORS, ends, ratio),
    ).path
