"""The lattice: which cells are searched, and the two searches over them.

Cell (i, j) means that the first i source and j target sentences are used up. A bead of shape
(a, b) leads from cell (i - a, j - b) to cell (i, j). A method of alignment fills a table with a
score for each cell of the band and each shape of bead that ends there.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fidelign.sentences import kernels
from fidelign.sentences.band import Band
from fidelign.words.ragged import Places, Scores

LONGEST = 6  # sentences on one side of a bead


class Gaps(NamedTuple):
    """Scores for a stretch with no counterpart: once to open it, then for each sentence in it."""

    opening: float
    sentence: float


class Path(NamedTuple):
    """Beads in order, with the table's value for each."""

    beads: Places  # rows of first and end source sentence, then first and end target sentence
    values: Scores


class Totals(NamedTuple):
    """What forward-backward finds besides the beads' posteriors."""

    log_z: float
    gaps: float  # the expected number
    skipped_rows: NDArray[np.float64]  # the chance that the sentence before each row is in a gap
    skipped_columns: NDArray[np.float64]


def shapes(*matched: tuple[int, int]) -> Places:
    """The shapes of a lattice. The first two are always 1:0 and 0:1."""
    return np.array([(1, 0), (0, 1), *matched], np.int64)


def best_path(band: Band, shapes: Places, table: Scores, toll: float = 0.0) -> Path:
    """The path with the highest total, when each bead also costs ``toll``."""
    return Path(*kernels.best_path(band, shapes, table, toll))


def to_posteriors(band: Band, shapes: Places, table: Scores, gaps: Gaps) -> Totals:
    """Replace each score by the probability that the path takes that bead."""
    return Totals(*kernels.forward_backward(band, shapes, table, *gaps))


def likeliest_beads(band: Band, shapes: Places, posteriors: Scores, totals: Totals) -> Path:
    """The path that is expected to hold the most right beads, with each bead's probability.

    A leftover sentence is the same bead wherever the other side stands, so its probability is
    summed over its row or column, in place. Each bead is charged half of a typical F1, which makes
    the path good for F1 and not merely for recall.
    """
    kernels.pool_leftovers(band, posteriors, totals.skipped_rows, totals.skipped_columns)
    path = best_path(band, shapes, posteriors, toll=0.45)
    return Path(path.beads, np.clip(path.values, 0, 1))


def two_sided(beads: Places) -> NDArray[np.bool_]:
    """Which beads have sentences on both sides."""
    return (beads[:, 1] > beads[:, 0]) & (beads[:, 3] > beads[:, 2])
