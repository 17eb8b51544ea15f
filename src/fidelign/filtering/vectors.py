"""How alike an encoder finds the two sides."""

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn.functional import normalize

from fidelign.encoder.model import Encoder
from fidelign.filtering.side import Features

_BATCH = 500  # pairs


def likeness(
    encoder: Encoder, sources: Sequence[str], targets: Sequence[str]
) -> tuple[Features, Features]:
    """The cosines of the whole sides, and how near each one's tokens come to the other's."""
    rows, summaries = [], []
    for first in range(0, len(sources), _BATCH):
        sides = [encoder.encode(texts[first : first + _BATCH]) for texts in (sources, targets)]
        summaries += torch.cosine_similarity(sides[0].summaries, sides[1].summaries).tolist()
        tokens = (normalize(each.vectors).split(list(map(len, each.bounds))) for each in sides)
        for own, other in zip(*tokens, strict=True):
            if not (len(own) and len(other)):
                rows.append([0.0] * 7)
                continue
            cosines, row = own @ other.T, [torch.cosine_similarity(own.mean(0), other.mean(0), 0)]
            for best in (cosines.amax(1), cosines.amax(0)):
                row += [best.mean(), best.min(), best.sort().values[: (len(best) + 2) // 3].mean()]
            rows.append(torch.stack(row).tolist())
    # Each encoder has its own scale, so a value counts by its distance from a good pair's.
    values = np.column_stack([rows, summaries])
    values = 5 * (values - np.quantile(values, 0.65, axis=0)).clip(-0.6, 0.2)
    names = "sentence vectors", "token vectors", "worst token", "worst tokens", "summaries"
    source, target = (
        dict(zip(names, values.T[columns], strict=True))
        for columns in ([0, 1, 2, 3, 7], [0, 4, 5, 6, 7])
    )
    return source, target
