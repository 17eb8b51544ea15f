"""The lattice: which cells are searched, and the two searches over them.

Cell (i, j) means that the first i source and j target sentences are used up. A bead of shape
(a, b) leads from cell (i - a, j - b) to cell (i, j). A method of alignment fills a table with a
score for each cell of the band and each shape of bead that ends there.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fidelign.lexical.ragged import Places, Scores
from fidelign.sentences import kernels
from fidelign.sentences.band import Band

LONGEST = 6  # sentences on one side of a bead
IMPOSSIBLE = -1e9  # a score


class Gaps(NamedTuple):
    """Scores for a stretch with no counterpart: once to open it, then for each sentence in it."""

    opening: float
    sentence: float


class Path(NamedTuple):
    """Beads, with a value for each: its score or its probability."""

    beads: Places  # rows of first and end source sentence, then first and end target sentence
    values: Scores

    def matches(self, least: float = 0.0) -> Places:
        """The two-sided beads with at least this value."""
        return self.beads[two_sided(self.beads) & (self.values >= least)]

    def only(self, chosen: Places | NDArray[np.bool_]) -> "Path":
        """Some of the beads, chosen by index or by mask."""
        return Path(self.beads[chosen], self.values[chosen])


NO_PATH = Path(np.empty((0, 4), np.int64), np.empty(0, np.float32))
NO_GAPS = Gaps(IMPOSSIBLE, IMPOSSIBLE)


class Totals(NamedTuple):
    """What forward-backward finds besides the beads' posteriors."""

    log_z: float
    gaps: float  # the expected number
    skipped_rows: NDArray[np.float64]  # the chance that the sentence before each row is in a gap
    skipped_columns: NDArray[np.float64]


def joined(paths: Iterable[Path]) -> Path:
    """The beads of all these."""
    return Path(*(np.concatenate(part) for part in zip(*paths, strict=True)))


def shapes(*matched: tuple[int, int]) -> Places:
    """The shapes of a lattice. The first two are always 1:0 and 0:1."""
    return np.array([(1, 0), (0, 1), *matched], np.int64)


def best_path(band: Band, shapes: Places, table: Scores, toll: float = 0.0) -> Path:
    """The path with the highest total, when each bead also costs ``toll``."""
    return Path(*kernels.best_path(band, shapes, table, toll))


def to_posteriors(band: Band, shapes: Places, table: Scores, gaps: Gaps) -> Totals:
    """Replace each score by the probability that the path takes that bead."""
    return Totals(*kernels.forward_backward(band, shapes, table, *gaps))


def likeliest_beads(band: Band, shapes: Places, table: Scores, gaps: Gaps) -> Path:
    """The path that is expected to hold the most right beads, with each bead's probability.

    The table's scores become probabilities. Each bead is charged half of a typical F1, which makes
    the path good for F1 and not merely for recall.
    """
    _to_confidences(band, shapes, table, gaps)
    return best_path(band, shapes, table, toll=0.45)


def best_beads(band: Band, shapes: Places, table: Scores) -> Path:
    """The path with the highest score, with each bead's probability. The scores become those."""
    beads = best_path(band, shapes, table).beads
    _to_confidences(band, shapes, table, NO_GAPS)
    return Path(beads, table[entries_of(band, shapes, beads)])


def _to_confidences(band: Band, shapes: Places, table: Scores, gaps: Gaps) -> None:
    """A leftover is one bead wherever the other side stands, so its row or column is summed."""
    totals = to_posteriors(band, shapes, table, gaps)
    kernels.pool_leftovers(band, table, totals.skipped_rows, totals.skipped_columns)
    np.minimum(table, 1, out=table)


def likely_matches(band: Band, shapes: Places, posteriors: Scores, least: float) -> Path:
    """The two-sided beads whose probability is over ``least``."""
    cells, shape = np.divmod(np.flatnonzero(posteriors > least), len(shapes))
    cells, shape = cells[shape > 1], shape[shape > 1]
    return Path(beads_at(band, shapes, cells, shape), posteriors[cells, shape])


def beads_at(band: Band, shapes: Places, cells: Places, shape: Places) -> Places:
    """The beads that entries of a table stand for."""
    rows = np.searchsorted(band.starts, cells, side="right") - 1
    ends = np.column_stack([band.top + rows, cells - band.starts[rows] + band.low[rows]])
    return np.hstack([ends - shapes[shape], ends])[:, [0, 2, 1, 3]]


def entries_of(band: Band, shapes: Places, beads: Places) -> tuple[Places, Places]:
    """Each bead's cell and shape in a table."""
    numbers = np.full(shapes.max(axis=0) + 1, -1)
    numbers[tuple(shapes.T)] = np.arange(len(shapes))
    return band.find(beads[:, 1::2]), numbers[tuple((beads[:, 1::2] - beads[:, ::2]).T)]


def rising(columns: Places, weights: Scores) -> Places:
    """Of candidates in row order, the indices of the heaviest set whose columns rise."""
    if not len(columns):
        return np.empty(0, np.int64)
    columns = columns - columns.min()
    return np.flatnonzero(kernels.heaviest_chain(columns, weights, columns.max() + 1))


def two_sided(beads: Places) -> NDArray[np.bool_]:
    """Which beads have sentences on both sides."""
    return (beads[:, 1] > beads[:, 0]) & (beads[:, 3] > beads[:, 2])
