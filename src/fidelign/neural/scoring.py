"""log P and log R of given pairs, in batches."""

import numpy as np
import torch
from numpy.typing import NDArray

from fidelign.hardware import Hardware
from fidelign.neural.batches import Pairs, Rows
from fidelign.neural.model import Model

_BATCH_TOKENS = 1500


def score_pairs(model: Model, pairs: Pairs, hardware: Hardware) -> NDArray[np.float64]:
    """A row of log P and log R for each pair."""
    scores = np.empty((len(pairs), 2))

    def score(rows: Rows) -> None:
        with torch.inference_mode(), hardware.autocast():
            both = model.scores(*pairs.padded(rows, hardware.device))
            scores[rows] = torch.stack(both, 1).cpu().numpy()

    batches = pairs.batches(np.arange(len(pairs)), _BATCH_TOKENS)
    with hardware.workers(len(batches)) as pool:
        list(pool.map(score, batches))
    return scores
