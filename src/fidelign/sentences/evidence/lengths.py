"""What lengths say: a translation is about as long as its source, times a ratio.

As in Gale and Church (1993), the difference grows with the square root of the length. Here it has
a Laplace distribution, whose heavier tails suit free translation.
"""

import math
from typing import NamedTuple

import numpy as np

from fidelign.words.ragged import Places, Scores

USUAL_SPREAD = 1.0  # about the mean deviation on the development sets
_PRIOR_BEADS = 10
_PLAUSIBLE = 1.6  # the widest ratio between a text and its whole translation


class LengthModel(NamedTuple):
    """Target length per unit of source length, and the mean of |x - y| / sqrt(x + y)."""

    ratio: float
    spread: float


def guess(source_ends: Places, target_ends: Places, anchors: Places) -> LengthModel:
    """A model from the stretches between anchors, before anything is aligned.

    Lengths are counted so that the ratio is near 1 in any two scripts. A stretch far from that
    holds a gap. If all do, the mean sentence may be the better guide.
    """
    x, y = np.diff(source_ends[anchors[:, 0]]), np.diff(target_ends[anchors[:, 1]])
    whole = np.maximum(x, y) < _PLAUSIBLE * np.minimum(x, y)
    if whole.any():
        return LengthModel(float(y[whole].sum() / x[whole].sum()), USUAL_SPREAD)
    rows, columns = anchors[-1] - anchors[0]
    ratios = float(y.sum() / x.sum()), float(y.sum() / columns / (x.sum() / rows))
    return LengthModel(min(ratios, key=lambda ratio: abs(math.log(ratio))), USUAL_SPREAD)


def estimate(
    source_ends: Places, target_ends: Places, beads: Places, prior: LengthModel
) -> LengthModel:
    """A model from two-sided beads, drawn towards ``prior`` when they are few."""
    if not len(beads):
        return prior
    x = source_ends[beads[:, 1]] - source_ends[beads[:, 0]]
    y = target_ends[beads[:, 3]] - target_ends[beads[:, 2]]
    share = len(beads) / (len(beads) + _PRIOR_BEADS)
    ratio = float(y.sum() / x.sum()) ** share * prior.ratio ** (1 - share)
    scaled_x, scaled_y = x * math.sqrt(ratio), y / math.sqrt(ratio)
    spread = float((abs(scaled_x - scaled_y) / np.sqrt(scaled_x + scaled_y + 1)).mean())
    return LengthModel(ratio, max(share * spread + (1 - share) * USUAL_SPREAD, 0.3))


def rarity(ends: Places, longest: int) -> Scores:
    """How unlikely it is, in nats, that another span matches each span's length by chance.

    Entry [i, a] is for the ``a`` sentences before boundary i. Sentence lengths are taken to be
    gamma-distributed, so that their sums are too.
    """
    lengths = np.diff(ends)
    usual = np.minimum(lengths, 8 * np.median(lengths))  # one huge line must not set the scale
    scale = max(usual.var() / usual.mean(), usual.mean() / 6)
    table = np.zeros((len(ends), longest + 1), np.float32)
    for count in range(1, longest + 1):
        total, shape = ends[count:] - ends[:-count], count * usual.mean() / scale
        log_density = (shape - 1) * np.log(total / scale) - total / scale
        log_density -= math.lgamma(shape) + math.log(scale)
        table[count:, count] = np.minimum(-log_density - np.log(8 * total) / 2, 6)
    return table
