"""Sequences of pieces in flat arrays, and batches of them by token count."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from fidelign.neural.subwords import END, PAD

Rows = NDArray[np.int64]


class Sequences:
    """Many sequences of pieces, each closed by END, end to end."""

    def __init__(self, sequences: Iterable[Sequence[int]]) -> None:
        self._pieces = np.fromiter(chain.from_iterable(sequences), np.int32)
        self._starts = np.concatenate([[0], np.flatnonzero(self._pieces == END) + 1])
        self.lengths: Rows = np.diff(self._starts)

    def counts(self, vocabulary: int) -> Tensor:
        """How often each piece occurs."""
        return torch.from_numpy(np.bincount(self._pieces, minlength=vocabulary))

    def padded(self, rows: Rows, device: torch.device) -> Tensor:
        """The chosen sequences as [B, longest], padded on the right."""
        lengths = self.lengths[rows, None]
        steps = np.arange(lengths.max())
        pieces = self._pieces.take(self._starts[rows, None] + steps, mode="clip")
        return torch.from_numpy(np.where(steps < lengths, pieces, PAD)).to(device, torch.int64)


@dataclass(frozen=True)
class Pairs:
    """Source and target sequences, row for row."""

    source: Sequences
    target: Sequences

    def __len__(self) -> int:
        return len(self.source.lengths)

    def padded(self, rows: Rows, device: torch.device) -> tuple[Tensor, Tensor]:
        """The chosen pairs as [B, J] and [B, I]."""
        return self.source.padded(rows, device), self.target.padded(rows, device)

    def batches(self, rows: Rows, tokens: int) -> list[Rows]:
        """The rows grouped by both lengths. Rows of equal lengths keep their order."""
        source, target = self.source.lengths[rows], self.target.lengths[rows]
        # Source lengths run up and down in turn, so neighbours are alike where the target steps.
        order = rows[np.lexsort((np.where(target % 2, -source, source), target))]
        return cut(order, tokens, self.source.lengths, self.target.lengths)


def cut(order: Rows, tokens: int, *sides: Rows) -> list[Rows]:
    """Cut ``order`` into batches of at most ``tokens`` a side on average, padding included.

    ``sides`` holds each side's lengths. A row that is too long alone gets a batch to itself.
    """
    batches = []
    lengths = np.stack([side[order] for side in sides])
    at = 0
    while at < len(order):
        width = np.maximum.accumulate(lengths[:, at : at + tokens], axis=1).mean(axis=0)
        size = max(1, int((width * np.arange(1, len(width) + 1) <= tokens).sum()))
        batches.append(order[at : at + size])
        at += size
    return batches
