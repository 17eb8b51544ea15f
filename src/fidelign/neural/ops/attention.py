"""Multi-head attention (Vaswani et al. 2017) over packed rows, so that no work goes to padding."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from fidelign.neural.ops.lanes import (
    WIDTH,
    Array,
    array,
    exp,
    filled,
    fit,
    kernel,
    largest,
    load,
    maximum,
    store,
    total,
)

HEAD = WIDTH
_SCALE = HEAD**-0.5
_NEVER = -1e30


class Reach(NamedTuple):
    """Query n sees the rows ``places[groups[n], :counts[n]]``. A group's queries are neighbours."""

    groups: Array  # [N]
    counts: Array  # [N]
    places: Array  # [groups, J]
    positions: Array  # [N]: the query's own place among them, in self-attention
    slopes: Array  # [heads]: what each position of distance from there costs (Press et al. 2022)


def attend(queries: Tensor, memory: Tensor, reach: Reach) -> tuple[Tensor, Tensor]:
    """Contexts [N, H] and weights [N, heads, J], from queries [N, H] and a memory [M, 2H]."""
    if fit(queries):
        return _Attend.apply(queries, memory, reach)  # type: ignore[no-any-return]
    groups, counts, places, positions, slopes = (
        torch.from_numpy(each).to(queries.device) for each in reach
    )
    ranks = np.arange(len(groups)) - np.searchsorted(reach.groups, reach.groups)
    slots = groups, torch.from_numpy(ranks).to(queries.device)

    def by_group(rows: Tensor) -> Tensor:  # [N, heads, X] to [groups, heads, I, X]
        padded = rows.new_zeros(len(places), ranks.max() + 1, *rows.shape[1:])
        return padded.index_put(slots, rows).transpose(1, 2)

    keys, values = memory[places].unflatten(-1, (2, -1, HEAD)).permute(2, 0, 3, 1, 4)
    scores = (by_group(queries.unflatten(-1, (-1, HEAD))) @ keys.mT).transpose(1, 2)[slots]
    steps = torch.arange(places.shape[1], device=queries.device)
    scores = scores.float() * _SCALE - slopes[:, None] * (steps - positions[:, None, None]).abs()
    weights = scores.masked_fill(steps >= counts[:, None, None], _NEVER).softmax(-1)
    contexts = (by_group(weights.to(values.dtype)) @ values).transpose(1, 2)[slots]
    return contexts.flatten(1), weights.detach()


class _Attend(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, queries: Tensor, memory: Tensor, reach: Reach) -> tuple[Tensor, Tensor]:
        longest, contexts = reach.places.shape[1], queries.new_empty(queries.shape)
        shape = len(queries), len(reach.slopes), -(-longest // WIDTH) * WIDTH
        ctx.weights, ctx.reach = np.empty((shape[0] * shape[1], shape[2]), np.float32), reach
        _forward(*map(array, (queries, memory, contexts)), ctx.weights, *reach)
        weights = torch.from_numpy(ctx.weights.reshape(shape)[..., :longest])
        ctx.save_for_backward(queries, memory)
        ctx.mark_non_differentiable(weights)
        ctx.set_materialize_grads(False)
        return contexts, weights

    @staticmethod
    def backward(ctx: Any, gradient: Tensor, _: None) -> tuple[Tensor, Tensor, None]:
        queries, memory = ctx.saved_tensors
        results = queries.new_empty(queries.shape), memory.new_zeros(memory.shape)
        _backward(*map(array, (queries, memory, gradient, *results)), ctx.weights, *ctx.reach[:3])
        return *results, None


@kernel()
def _forward(
    queries: Array, memory: Array, contexts: Array, weights: Array,
    groups: Array, counts: Array, places: Array, positions: Array, slopes: Array,
) -> None:  # fmt: skip
    width, heads, padded = queries.shape[1], len(slopes), weights.shape[1]
    for n in range(len(queries)):
        group, count = groups[n], counts[n]
        for head in range(heads):
            row, query = n * heads + head, load(queries, n, head * HEAD) * _SCALE
            for at in range(0, padded, WIDTH):
                store(weights, row, at, filled(_NEVER))
            for j in range(count):
                score = total(query * load(memory, places[group, j], head * HEAD))
                weights[row, j] = score - slopes[head] * np.float32(abs(j - positions[n]))
        for row in range(n * heads, (n + 1) * heads):
            most, sums = filled(_NEVER), filled(0)
            for at in range(0, count, WIDTH):
                most = maximum(most, load(weights, row, at))
            top = largest(most)
            for at in range(0, padded, WIDTH):
                raised = exp(load(weights, row, at) - top)
                store(weights, row, at, raised)
                sums += raised
            share = 1 / total(sums)
            for at in range(0, count, WIDTH):
                store(weights, row, at, load(weights, row, at) * share)
        for head in range(heads):
            row, context = n * heads + head, filled(0)
            for j in range(count):
                context += weights[row, j] * load(memory, places[group, j], width + head * HEAD)
            store(contexts, n, head * HEAD, context)


@kernel()
def _backward(
    queries: Array, memory: Array, to_contexts: Array, to_queries: Array, to_memory: Array,
    weights: Array, groups: Array, counts: Array, places: Array,
) -> None:  # fmt: skip
    rows, width = queries.shape
    heads, reached = width // HEAD, 0
    sums = np.zeros((places.shape[1], 2 * width), np.float32)  # a group's part of to_memory
    to_weights = np.empty(places.shape[1], np.float32)
    for n in range(rows):
        group, count = groups[n], counts[n]
        for head in range(heads):
            row, key, value = n * heads + head, head * HEAD, width + head * HEAD
            query, to_context = load(queries, n, key) * _SCALE, load(to_contexts, n, key)
            mean, to_query = np.float32(0), filled(0)
            for j in range(count):
                to_weights[j] = total(to_context * load(memory, places[group, j], value))
                mean += weights[row, j] * to_weights[j]
                store(sums, j, value, load(sums, j, value) + weights[row, j] * to_context)
            for j in range(count):
                to_score = weights[row, j] * (to_weights[j] - mean)
                to_query += to_score * load(memory, places[group, j], key)
                store(sums, j, key, load(sums, j, key) + to_score * query)
            store(to_queries, n, key, to_query * _SCALE)
        reached = max(reached, count)
        if n + 1 == rows or groups[n + 1] != group:
            for j in range(reached):
                place = places[group, j]
                for at in range(0, 2 * width, WIDTH):
                    store(to_memory, place, at, load(to_memory, place, at) + load(sums, j, at))
                    store(sums, j, at, filled(0))
            reached = 0
