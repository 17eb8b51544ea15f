"""Choosing among a sentence's candidates: the second phase of decoding."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from fidelign.neural.batches import cut
from fidelign.neural.model import Model
from fidelign.neural.search import Hypothesis
from fidelign.neural.subwords import PAD

_BATCH_TOKENS = 3000


@dataclass(frozen=True)
class Ranking:
    """The paper's interpolation of log P and log R, with each taken per piece.

    Plain sums favour short candidates, and more so in a wider beam.
    """

    reconstruction: float = 0.05  # the best on Multi30k's dev split, at beams 10 and 50

    def best(
        self, candidates: Sequence[Hypothesis], log_r: Sequence[float], source_length: int
    ) -> Hypothesis:
        """The candidate with the highest combined score."""
        adequacy = self.reconstruction * np.array(log_r) / source_length
        return candidates[int(np.argmax(adequacy + list(map(likelihood, candidates))))]


def likelihood(candidate: Hypothesis) -> float:
    """log P per piece: the ranking when there is no reranking."""
    return candidate.log_p / len(candidate.pieces)


def reconstruction_scores(
    model: Model, source: Tensor, candidates: Sequence[Sequence[Hypothesis]]
) -> list[list[float]]:
    """log R of each sentence of [B, J], from the decoder states of each of its candidates."""
    counts = [len(own) for own in candidates]
    owners = np.repeat(np.arange(len(counts)), counts)
    states = [candidate.states for own in candidates for candidate in own]
    lengths = np.array([len(each) for each in states])
    source_lengths = (source != PAD).sum(1).cpu().numpy()[owners]
    scores = np.empty(len(states))
    for rows in cut(np.arange(len(states)), _BATCH_TOKENS, source_lengths, lengths):
        padded = pad_sequence([states[row] for row in rows], batch_first=True)  # [N, I, H]
        mask = torch.from_numpy(np.arange(padded.shape[1]) < lengths[rows, None])  # [N, I]
        sources = source[torch.from_numpy(owners[rows]), : source_lengths[rows].max()]  # [N, J]
        scores[rows] = model.log_r(sources, padded, mask.to(source.device)).cpu().numpy()
    return [part.tolist() for part in np.split(scores, np.cumsum(counts)[:-1])]
