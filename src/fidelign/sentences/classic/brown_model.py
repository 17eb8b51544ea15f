"""The model of Brown, Lai and Mercer (1991), "Aligning sentences in parallel corpora".

A text is a list of items: sentences, whose lengths are in words, and paragraph marks, of length 0.
The eight beads are s, t, st, sst, stt, ¶s, ¶t and ¶s¶t.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fidelign.lexical.ragged import Places, Scores
from fidelign.sentences import lattice
from fidelign.sentences.band import Band
from fidelign.sentences.lattice import IMPOSSIBLE, Path

Floats = NDArray[np.float64]

SHAPES = lattice.shapes((1, 1), (2, 1), (1, 2))
MOST_WORDS = 250  # a longer sentence counts as this long
_PRIOR_BEADS = 20  # what the starting values are worth beside the text


class Parameters(NamedTuple):
    """The beads' probabilities, and the normal curve of log(target length / source length).

    The defaults are the paper's estimates for the Hansards.
    """

    beads: tuple[float, ...] = (0.007, 0.004, 0.690, 0.020, 0.020, 0.005, 0.008, 0.245)
    mean: float = 0.072
    variance: float = 0.043


@dataclass(frozen=True)
class Model:
    """Both texts' items, with parameters."""

    source: Places
    target: Places
    parameters: Parameters

    def table(self, band: Band) -> Scores:
        """The log-probability that each bead is chosen and emits its lengths."""
        s, t, st, sst, stt, mark_s, mark_t, marks = np.log(self.parameters.beads)
        rows, columns = band.places()
        x, x2 = self.source[rows - 1], self.source[np.maximum(rows - 2, 0)]
        y, y2 = self.target[columns - 1], self.target[np.maximum(columns - 2, 0)]
        (of_source, of_target, of_two), given = self._lengths, self._given
        both = (x > 0) & (y > 0)
        splitting = of_target[y] + of_target[y2] - of_two[y + y2]
        scores = (
            np.where(x, s + of_source[x], mark_s),
            np.where(y, t + of_target[y], mark_t),
            np.where(both, st + of_source[x] + given[x, y], np.where(x + y, IMPOSSIBLE, marks)),
            np.where(
                both & (x2 > 0), sst + of_source[x] + of_source[x2] + given[x + x2, y], IMPOSSIBLE
            ),
            np.where(
                both & (y2 > 0), stt + of_source[x] + given[x, y + y2] + splitting, IMPOSSIBLE
            ),
        )
        return np.column_stack(scores).astype(np.float32)

    def reestimated(self, expected: Path, start: Parameters) -> "Model":
        """The M step of EM, from the two-sided beads and their probabilities."""
        beads, chances = expected
        rows, columns = (beads[:, 1::2] - beads[:, ::2]).T
        x = self.source[beads[:, 0]] + self.source[beads[:, 1] - 1] * (rows - 1)
        y = self.target[beads[:, 2]] + self.target[beads[:, 3] - 1] * (columns - 1)
        st, sst, stt, marks = np.bincount(np.where(x, rows + 2 * columns - 3, 3), chances, 4)
        s = np.count_nonzero(self.source) - st - 2 * sst - stt
        t = np.count_nonzero(self.target) - st - sst - 2 * stt
        mark_s, mark_t = ((side == 0).sum() - marks for side in (self.source, self.target))
        counts = np.maximum([s, t, st, sst, stt, mark_s, mark_t, marks], 0)
        counts = counts + _PRIOR_BEADS * np.array(start.beads)

        ratios = np.append(np.log(y[x > 0] / x[x > 0]), start.mean)
        weights = np.append(chances[x > 0], _PRIOR_BEADS)
        mean = float(np.average(ratios, weights=weights))
        squares = np.append((ratios[:-1] - mean) ** 2, start.variance)
        variance = float(np.average(squares, weights=weights))
        return Model(
            self.source, self.target, Parameters(tuple(counts / counts.sum()), mean, variance)
        )

    @cached_property
    def _lengths(self) -> tuple[Floats, Floats, Floats]:
        """log P(length) for a source sentence, a target sentence, and two target sentences."""
        source, target = _frequencies(self.source), _frequencies(self.target)
        return np.log(source), np.log(target), np.log(np.convolve(target, target))

    @cached_property
    def _given(self) -> Floats:
        """[l_s, l_t]: log P(l_t | l_s) = log α - (r - μ)² / 2σ², where r = log(l_t / l_s)."""
        logs = np.log(np.arange(2 * MOST_WORDS + 1).clip(1))
        _, mean, variance = self.parameters
        exponents = -((logs - logs[:, None] - mean) ** 2) / (2 * variance)
        return np.asarray(exponents - np.logaddexp.reduce(exponents[:, 1:], 1, keepdims=True))


def _frequencies(items: Places) -> Floats:
    """Relative frequencies of the lengths, with a little left for those that do not occur."""
    counts = np.bincount(items[items > 0], minlength=MOST_WORDS + 1) + 0.01
    return np.asarray(counts / counts[1:].sum())
