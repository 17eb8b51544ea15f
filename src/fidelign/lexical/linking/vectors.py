"""Evidence for links from an encoder's token vectors."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
import torch

from fidelign.encoder.model import Encoder
from fidelign.lexical.corpus import Text
from fidelign.lexical.linking.arrays import Pieces
from fidelign.lexical.ragged import Scores

_SHARPNESS = 30.0  # of the softmax over cosines
_WEIGHT = 20.0  # the log-odds that a cosine of 1 adds, beside one of 0
_STRETCH = 80  # words that are encoded together


def compare(encoder: Encoder, texts: Sequence[Text], pieces: Pieces) -> Scores:
    """Rows of cells, in which the first is the log-odds to add and the rest are features.

    These are the words' cosine, its softmax in each direction, and the likeliest link between any
    of their tokens, as in Dou and Neubig (2021).
    """
    sides = [
        _encode(encoder, text, pieces.spans[:, 2 * side : 2 * side + 2].tolist())
        for side, text in enumerate(texts)
    ]
    found = []
    for (own, rows, n), (other, columns, m) in zip(*sides, strict=True):
        words = [
            torch.nn.functional.normalize(
                torch.zeros(size, vectors.shape[1]).index_add_(0, holders, vectors)
            )
            for vectors, holders, size in ((own, rows, n), (other, columns, m))
        ]
        cosines, fine = words[0] @ words[1].T, _SHARPNESS * (own @ other.T)
        cells = (rows[:, None] * m + columns).ravel()
        agreed = (fine.softmax(0) * fine.softmax(1)).sqrt().ravel()
        tokens = torch.zeros(n * m).scatter_reduce_(0, cells, agreed, "amax")
        usual = (cosines.amax(0).mean() + cosines.amax(1).mean()) / 2
        ways = [(_SHARPNESS * cosines).softmax(side).ravel() for side in (0, 1)]
        # A word that the encoder cannot read keeps its odds.
        read = torch.outer(words[0].any(1), words[1].any(1))
        odds = _WEIGHT * (cosines - usual + 0.15) * read
        found.append(torch.stack([odds.ravel(), 3 * (cosines - usual).ravel(), *ways, tokens]))
    return torch.cat(found, 1).numpy()


def _encode(
    encoder: Encoder, text: Text, spans: list[list[int]]
) -> list[tuple[torch.Tensor, torch.Tensor, int]]:
    """For each span of words: its tokens' vectors, the word that each is in, and the word count."""
    stretches = [
        [text.forms[n] for n in text.written.values[start : min(start + _STRETCH, end)].tolist()]
        for first, end in spans
        for start in range(first, end, _STRETCH)
    ]
    encoded = encoder.encode([" ".join(words) for words in stretches])
    vectors = torch.nn.functional.normalize(encoded.vectors).split(list(map(len, encoded.bounds)))
    parts = iter(zip(stretches, encoded.bounds, vectors, strict=True))
    found = []
    for first, end in spans:
        own, holders = [], []
        for start in range(0, end - first, _STRETCH):
            words, bounds, tokens = next(parts)
            ends = list(accumulate(len(word) + 1 for word in words))
            holders.append(start + np.searchsorted(ends, bounds[:, 1] - 1, "right"))
            own.append(tokens)
        found.append((torch.cat(own), torch.from_numpy(np.concatenate(holders)), end - first))
    return found
