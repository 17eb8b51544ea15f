"""Whether two documents translate each other at all.

Some path through unrelated documents is always the best, and its beads may be confident. But their
words are hardly linked, while in a translation the links grow firmer with its length.
"""

import math

import numpy as np

from fidelign.core.alignment import Relatedness
from fidelign.sentences.hybrid.passes import Stage
from fidelign.sentences.lattice import Path, two_sided

# A logistic model from the development sets, shifted so that it seldom rejects a translation.
_BIAS, _LINKS, _CONFIDENCE, _SIZE = 3.5, 35.0, 1.15, -2.9
_SURE = 0.97  # a mean confidence that no unrelated pair came near
_TOO_SHORT = 8  # sentences: fewer cannot show that they are unrelated
_PRESUMED = 10.0  # the log-odds in both those cases
_LONG = 1000  # sentences, from which more length brings no firmer links
_ENOUGH = 50  # beads. Fewer than this, and than a quarter of the sentences, may be chance


def judge(stage: Stage) -> list[Relatedness]:
    """Each pair's."""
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
        _judge(path, np.ptp(bitext.corners(pair), 0).min(), *own)
        for pair, (path, own) in enumerate(zip(stage.paths, totals, strict=True))
    ]


def _judge(path: Path, shorter: int, links: float, size: float, beads: float) -> Relatedness:
    """``shorter`` counts the sentences of the shorter side. Few beads for that count for less."""
    chances = path.values[two_sided(path.beads)]
    confidence = float(chances.sum()) / max(len(chances), min(shorter / 4, _ENOUGH), 1)
    firmness = float(links / max(size, 1) * beads / max(beads + math.sqrt(shorter) / 3, 1e-9))
    doubt, length = math.log(1.01 - confidence), math.log(min(shorter, _LONG) + 1)
    odds = _BIAS + _LINKS * firmness - _CONFIDENCE * doubt + _SIZE * length
    cannot_tell = shorter < _TOO_SHORT or confidence > _SURE
    return Relatedness(max(odds, _PRESUMED) if cannot_tell else odds, firmness)
