"""Choosing one of each group of pairs that are the same, or nearly."""

import numpy as np

from fidelign.lexical.ragged import Ids, Places, Scores


def keepers(keys: Places, scores: Scores) -> Ids:
    """For each pair, the one that stands for all with its key: the best, and of those the first."""
    order = np.lexsort((-scores.round(2), keys)).astype(np.int32)
    starts = np.ones(len(keys), bool)
    starts[1:] = np.diff(keys[order]) != 0
    found = np.empty(len(keys), np.int32)
    found[order] = order[starts][np.cumsum(starts, dtype=np.int32) - 1]
    return found
