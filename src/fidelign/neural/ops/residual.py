"""The join between a Transformer's sublayers: dropout, the residual sum and layer normalisation."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from fidelign.neural.ops.dropout import Dropout
from fidelign.neural.ops.lanes import (
    WIDTH,
    Array,
    array,
    filled,
    fit,
    kept,
    kernel,
    load,
    store,
    total,
)

_EPSILON = 1e-5


def add_and_normalise(stream: Tensor, branch: Tensor, dropout: Dropout) -> tuple[Tensor, Tensor]:
    """The sum [N, H], and its normalised form. The next layer's weights stand in for a gain."""
    if fit(stream):
        return _Join.apply(stream, branch, dropout.rates.inner, dropout.draw())  # type: ignore[no-any-return]
    stream = stream + dropout(branch)
    return stream, functional.layer_norm(stream, stream.shape[-1:], eps=_EPSILON)


class _Join(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, stream: Tensor, branch: Tensor, *dropout: float) -> tuple[Tensor, Tensor]:
        summed, normal = stream.new_empty(stream.shape), stream.new_empty(stream.shape)
        ctx.scales, ctx.dropout = np.empty(len(stream), np.float32), dropout
        _forward(*map(array, (stream, branch, summed, normal)), ctx.scales, *dropout)
        ctx.save_for_backward(normal)
        return summed, normal

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        [normal] = ctx.saved_tensors
        results = torch.empty_like(normal), torch.empty_like(normal)
        _backward(*map(array, (normal, *gradients, *results)), ctx.scales, *ctx.dropout)
        return *results, None, None


@kernel()
def _forward(
    stream: Array,
    branch: Array,
    summed: Array,
    normal: Array,
    scales: Array,
    rate: float,
    seed: int,
) -> None:
    rows, width = stream.shape
    for n in range(rows):
        sums = squares = filled(0)
        for at in range(0, width, WIDTH):
            value = load(stream, n, at) + load(branch, n, at) * kept(seed + n * width + at, rate)
            store(summed, n, at, value)
            sums += value
            squares += value * value
        mean = total(sums) / width
        scales[n] = 1 / np.sqrt(max(total(squares) / width - mean * mean, 0) + _EPSILON)
        for at in range(0, width, WIDTH):
            store(normal, n, at, (load(summed, n, at) - mean) * scales[n])


@kernel()
def _backward(
    normal: Array, to_summed: Array, to_normal: Array, to_stream: Array, to_branch: Array,
    scales: Array, rate: float, seed: int,
) -> None:  # fmt: skip
    rows, width = normal.shape
    for n in range(rows):
        sums = products = filled(0)
        for at in range(0, width, WIDTH):
            sums += load(to_normal, n, at)
            products += load(to_normal, n, at) * load(normal, n, at)
        mean, along = total(sums) / width, total(products) / width
        for at in range(0, width, WIDTH):
            own = (load(to_normal, n, at) - mean - load(normal, n, at) * along) * scales[n]
            gradient = load(to_summed, n, at) + own
            store(to_stream, n, at, gradient)
            store(to_branch, n, at, gradient * kept(seed + n * width + at, rate))
