"""Confidence that means the same in every file.

Forward-backward is too sure of itself where the model fits badly: in free translation, in noisy
scans, and in a short text whose lexicon it has taught itself. The doubt about the beads nearby
shows where that is. A logistic model, fitted on the development sets, allows for it.
"""

import numpy as np
from numpy.typing import NDArray

from fidelign.sentences.hybrid.weights import Calibration
from fidelign.sentences.lattice import Path, two_sided

_NEARBY = 15  # beads on either side
_LEAST_DOUBT = 1e-4
_LONG_RUN = 12


def calibrated(path: Path, weights: Calibration) -> Path:
    """A pair's merged path, with the chance that each bead is right."""
    return Path(path.beads, (1 / (1 + np.exp(-features(path) @ weights))).astype(np.float32))


def features(path: Path) -> NDArray[np.float64]:
    """A row for each bead, in the order of ``Calibration``'s fields."""
    beads, chances = path.beads, path.values.astype(np.float64).clip(_LEAST_DOUBT, 1 - _LEAST_DOUBT)
    odds, matched = np.log(chances / (1 - chances)), two_sided(beads)
    count, doubts = int(matched.sum()), np.zeros(len(beads))
    reached = np.append(0, np.cumsum(1 - chances[matched]))
    firsts, ends = (np.arange(count) + np.array([[-_NEARBY], [_NEARBY + 1]])).clip(0, count)
    doubts[matched] = np.log((reached[ends] - reached[firsts] + 0.02) / (ends - firsts))
    extra = (beads[:, 1::2] - beads[:, ::2]).sum(axis=1) - 2

    apart = (beads[1:, ::2] != beads[:-1, 1::2]).any(axis=1) | matched[:-1]
    runs = np.cumsum(np.append(0, apart))[: len(beads)]
    run = np.log(np.minimum(np.bincount(runs)[runs], _LONG_RUN))
    of_matches = np.column_stack([matched, odds, doubts, extra > 0, extra > 1])
    of_leftovers = np.column_stack([~matched, odds, run])
    return np.hstack([of_matches * matched[:, None], of_leftovers * ~matched[:, None]])
