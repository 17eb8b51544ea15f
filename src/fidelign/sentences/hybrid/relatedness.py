"""Whether two documents translate each other at all.

Some path through unrelated documents is always the best, and its beads may be confident. But their
words are hardly linked, while in a translation the links grow firmer with its length.
"""

import math

import numpy as np

from fidelign.sentences.hybrid.passes import Stage
from fidelign.sentences.lattice import Path, two_sided

# A logistic model from the development sets, shifted so that it seldom rejects a translation.
_BIAS, _LINKS, _CONFIDENCE, _SIZE = 2.1, 18.2, 2.2, -2.1
_TOO_SHORT = 8  # sentences: fewer cannot show that they are unrelated
_LONG = 200  # sentences, from which more length brings no firmer links


def judge(stage: Stage) -> list[bool]:
    """For each pair, whether to believe its beads. A pair with anchors is believed."""
    bitext, stems = stage.scorer.clues.bitext, stage.scorer.clues.stems
    # A sentence's links count as the root of its number of stems, so its size does too.
    source, target = (np.cumsum(np.sqrt(np.diff(bags.starts, prepend=1) + 1)) for bags in stems[:2])
    totals = np.zeros((len(bitext), 3))
    for reading in stage.readings:
        if (likely := reading.shortlist.values > 0.5).any():
            beads, chances = reading.shortlist.only(likely)
            sizes = np.diff(source[beads[:, :2]]) + np.diff(target[beads[:, 2:]])
            links = chances @ reading.details["links"][likely]
            totals[reading.pair] += links, chances @ sizes.ravel(), chances.sum()
    return [
        bitext.is_anchored(pair) or _is_related(path, np.ptp(bitext.corners(pair), 0).min(), *own)
        for pair, (path, own) in enumerate(zip(stage.paths, totals, strict=True))
    ]


def _is_related(path: Path, shorter: int, links: float, size: float, beads: float) -> bool:
    """``shorter`` counts the sentences of the shorter side. Few beads for that count for less."""
    if shorter < _TOO_SHORT:
        return True
    firmness = links / max(size, 1) * beads / (beads + math.sqrt(shorter) / 3)
    shorter, chances = min(shorter, _LONG), path.values[two_sided(path.beads)]
    doubt = 1.01 - chances.sum() / max(len(chances), shorter / 4)
    return (
        _BIAS + _LINKS * firmness - _CONFIDENCE * math.log(doubt) + _SIZE * math.log(shorter + 1)
        > 0
    )
