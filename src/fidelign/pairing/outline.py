"""First candidates between documents that share no word: where their punctuation stands.

A translation's stops, questions and pauses fall at about the same share of its length. That picks
out only some of the pairs, but a few teach enough words to find the rest.
"""

import re
from collections.abc import Sequence

import numpy as np

from fidelign.lexical.ragged import Scores

_MARKS = [
    re.compile(marks) for marks in ("[.!?。！？।؟\n]", "[?？؟]", "[!！]", "[,;:，；：、،]", "\n")
]
_BINS, _BLUR = 100, 1.5  # bins
_NEAR = np.exp(-0.5 * (np.subtract.outer(*[np.arange(_BINS)] * 2) / _BLUR) ** 2)
_WINDOW = 150  # documents nearest in length, on each side, with which one is compared
_STRETCH = 0.1  # how much a translation's length varies, as a logarithm
_LENGTH_WEIGHT = 0.02


def outline(texts: Sequence[str]) -> Scores:
    """The logarithm of the length, then for each kind of mark its density along the text."""
    text, rows = "\n".join(texts), []
    for marks in _MARKS:
        places = [found.end() / len(text) for found in marks.finditer(text, 0, len(text) - 3)]
        row = np.histogram(places, _BINS, (0, 1))[0] @ _NEAR / _NEAR.sum(0)
        row -= row.mean()
        rows.append(row / (np.linalg.norm(row) + 0.1))
    shape = np.concatenate(rows)
    return np.append(np.log(len(text) + 1), shape / (np.linalg.norm(shape) + 0.1)).astype(
        np.float32
    )


def alike_in_outline(sources: Scores, targets: Scores) -> list[tuple[int, int]]:
    """Each source with its best target, those that stand out most first."""
    lengths = [side[:, 0] - np.median(side[:, 0]) for side in (sources, targets)]
    order = np.argsort(lengths[1], kind="stable")
    ranks, found = np.searchsorted(lengths[1][order], lengths[0]), []
    for source, rank in enumerate(ranks.tolist()):
        near = order[max(rank - _WINDOW, 0) : rank + _WINDOW]
        misfit = np.minimum(((lengths[1][near] - lengths[0][source]) / _STRETCH) ** 2, 16)
        scores = targets[near, 1:] @ sources[source, 1:] - _LENGTH_WEIGHT * misfit
        lead = scores.max() - np.sort(scores)[-6:].mean()
        found.append((-round(float(lead), 4), source, int(near[scores.argmax()])))
    return [(source, target) for _, source, target in sorted(found)]
