"""The two ends of a network: pieces to vectors, and vectors to probabilities over pieces."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from fidelign.neural.subwords import PAD

_CHUNK = 512  # rows of logits alive at once, so that they stay in the cache


class Embedding(nn.Module):
    """A vector for each piece. PAD is the zero vector, which also starts every sentence."""

    def __init__(self, pieces: int, width: int) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.randn(pieces, width) * 0.5 / width**0.5)

    def forward(self, pieces: Tensor) -> Tensor:
        scale: Tensor = (pieces != PAD)[..., None] * self.table.shape[1] ** 0.5
        return functional.embedding(pieces, self.table) * scale


def shifted(pieces: Tensor) -> Tensor:
    """For each position of [B, I], the piece before it."""
    return functional.pad(pieces[:, :-1], (1, 0), value=PAD)


class Softmax(nn.Module):
    """A distribution over pieces, from a table [V, E] that may be an embedding's."""

    def __init__(self, table: nn.Parameter) -> None:
        super().__init__()
        self.table = table
        self.bias = nn.Parameter(torch.zeros(len(table)))

    def expect(self, counts: Tensor) -> None:
        """Start from each piece's frequency, which otherwise takes many updates to learn."""
        self.bias.data.copy_(((counts + 1) / (counts + 1).sum()).log())

    def forward(self, readout: Tensor) -> Tensor:
        """Log-probabilities [N, V] for readouts [N, E]."""
        return functional.linear(readout, self.table, self.bias).float().log_softmax(-1)

    def log_probability(self, readout: Tensor, pieces: Tensor) -> Tensor:
        """Each sentence's total [B], for readouts [B, I, E] and padded pieces [B, I]."""
        real = pieces != PAD
        chunks = zip(readout[real].split(_CHUNK), pieces[real].split(_CHUNK), strict=True)
        each = torch.cat([self(rows).gather(1, gold[:, None])[:, 0] for rows, gold in chunks])
        return each.new_zeros(real.shape).masked_scatter(real, each).sum(1)

    def loss(self, readout: Tensor, pieces: Tensor, smoothing: float) -> Tensor:
        """Cross-entropy with label smoothing, summed over the real positions."""
        real = (pieces != PAD).flatten().nonzero()[:, 0]
        rows, gold = readout.flatten(0, 1).index_select(0, real), pieces.flatten()[real]
        loss: Tensor = _CrossEntropy.apply(rows, self.table, self.bias, gold, smoothing)  # type: ignore[no-untyped-call]
        return loss


class _CrossEntropy(torch.autograd.Function):
    """The output layer, its loss and their gradients in one pass that keeps no [N, V] array."""

    @staticmethod
    def forward(
        ctx: Any, readout: Tensor, table: Tensor, bias: Tensor, gold: Tensor, smoothing: float
    ) -> Tensor:
        if torch.is_autocast_enabled(readout.device.type):  # cast once, not for each chunk
            readout, table, bias = readout.bfloat16(), table.bfloat16(), bias.bfloat16()
        loss = torch.zeros((), device=readout.device)
        to_table = torch.zeros_like(table, dtype=torch.float32)
        to_bias = torch.zeros_like(bias, dtype=torch.float32)
        to_readout = []
        chunks = 1 if readout.is_cuda else -(-len(readout) // _CHUNK)
        for rows, right in zip(readout.chunk(chunks), gold[:, None].chunk(chunks), strict=True):
            logits = functional.linear(rows, table, bias).float()  # [N, V]
            predicted = logits.softmax(-1)
            loss += (logits.amax(-1) - predicted.amax(-1).log()).sum()  # log of the normaliser
            loss -= (1 - smoothing) * logits.gather(1, right).sum()
            loss -= smoothing * logits.sum() / len(table)
            error = predicted.sub_(smoothing / len(table))  # predicted minus wanted
            error.scatter_add_(1, right, error.new_full(right.shape, smoothing - 1))
            to_bias += error.sum(0)
            error = error.to(rows.dtype)
            to_table += error.T @ rows
            to_readout.append(error @ table)
        ctx.save_for_backward(torch.cat(to_readout), to_table, to_bias)
        return loss

    @staticmethod
    def backward(ctx: Any, scale: Tensor) -> tuple[Tensor | None, ...]:
        return (*(gradient * scale for gradient in ctx.saved_tensors), None, None)
