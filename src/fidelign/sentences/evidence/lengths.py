"""What lengths say: a translation is about as long as its source, times a ratio.

As in Gale and Church (1993), the difference grows with the square root of the length. Here it has
a Laplace distribution, whose heavier tails suit free translation.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fidelign.lexical.ragged import Places, Scores

USUAL_SPREAD = 1.0  # about the mean deviation on the development sets
_LEAST_SPREAD = 0.55  # close translations have this. Less comes of picking matches by length
_PRIOR_BEADS = 10
_PLAUSIBLE = 1.6  # the widest ratio between a text and its whole translation


class LengthModel(NamedTuple):
    """Target length per unit of source length, and the mean of |x - y| / sqrt(x + y)."""

    ratio: float
    spread: float


def guess(source_ends: Places, target_ends: Places, chains: Sequence[Places]) -> LengthModel:
    """A model from the steps between anchors, before anything is aligned.

    Lengths are counted so that the ratio is near 1 in any two scripts. A step far from that
    holds a gap. If all do, the mean sentence may be the better guide.
    """
    x = np.concatenate([np.diff(source_ends[chain[:, 0]]) for chain in chains])
    y = np.concatenate([np.diff(target_ends[chain[:, 1]]) for chain in chains])
    whole = np.maximum(x, y) < _PLAUSIBLE * np.minimum(x, y)
    if whole.any():
        return LengthModel(float(y[whole].sum() / x[whole].sum()), USUAL_SPREAD)
    rows, columns = np.maximum(sum(chain[-1] - chain[0] for chain in chains), 1)
    ratio = float((y.sum() + 1) / (x.sum() + 1))
    ratios = ratio, float(ratio * rows / columns)
    return LengthModel(min(ratios, key=lambda ratio: abs(math.log(ratio))), USUAL_SPREAD)


def estimate(
    source_ends: Places, target_ends: Places, beads: list[Places], before: Sequence[LengthModel]
) -> list[LengthModel]:
    """A model for each pair from its two-sided beads, drawn towards all pairs' if they are few."""

    def fit(own: Places, prior: LengthModel) -> LengthModel:
        if not len(own):
            return prior
        share = len(own) / (len(own) + _PRIOR_BEADS)
        x, y = _lengths(source_ends, target_ends, own, 1.0)
        ratio = float(y.sum() / x.sum()) ** share * prior.ratio ** (1 - share)
        spread = float(_deviations(*_lengths(source_ends, target_ends, own, ratio)).mean())
        return LengthModel(ratio, max(share * spread + (1 - share) * prior.spread, _LEAST_SPREAD))

    usual = LengthModel(float(np.median([model.ratio for model in before])), USUAL_SPREAD)
    overall = fit(np.concatenate(beads), usual)
    return [fit(own, overall) for own in beads]


def outliers(source_ends: Places, target_ends: Places, beads: Places, model: LengthModel) -> Scores:
    """By how many spreads beyond two each bead's lengths differ."""
    deviations = _deviations(*_lengths(source_ends, target_ends, beads, model.ratio))
    return np.clip(deviations / model.spread - 2, 0, 10)


def _lengths(
    source_ends: Places, target_ends: Places, beads: Places, ratio: float
) -> tuple[Scores, Scores]:
    """Those of the beads' two sides, brought to one scale."""
    x = (source_ends[beads[:, 1]] - source_ends[beads[:, 0]]) * math.sqrt(ratio)
    y = (target_ends[beads[:, 3]] - target_ends[beads[:, 2]]) / math.sqrt(ratio)
    return x.astype(np.float32), y.astype(np.float32)


def _deviations(x: Scores, y: Scores) -> Scores:
    return np.asarray(abs(x - y) / np.sqrt(x + y + 1), np.float32)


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
