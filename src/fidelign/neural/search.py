"""Batched beam search by likelihood alone: the first phase of decoding."""

from dataclasses import dataclass

import torch
from torch import Tensor

from fidelign.neural.network import Network, S
from fidelign.neural.subwords import END, PAD, UNKNOWN


@dataclass(frozen=True)
class Hypothesis:
    """A finished candidate: the paper's triple of translation, decoder states and likelihood."""

    pieces: list[int]  # with END
    states: Tensor  # [I, H]
    log_p: float


def beam_search(
    network: Network[S], source: Tensor, beam: int, limits: Tensor
) -> list[list[Hypothesis]]:
    """Up to ``beam`` hypotheses for each sentence of [B, J], none longer than its limit [B].

    A sentence's beam narrows by one with each hypothesis that ends, and the sentence leaves the
    batch when none is left. No hypothesis is empty.
    """
    device = source.device
    finished: list[list[Hypothesis]] = [[] for _ in source]
    state = network.start(source)
    active = torch.arange(len(source), device=device)  # [B]
    room = torch.full_like(active, beam)  # [B]: hypotheses still to end
    totals = torch.zeros(len(source), 1, device=device)  # [B, K]; minus infinity when unused
    previous = torch.full_like(active, PAD)  # [B * K]
    trail = _Trail()
    while len(active):
        log_p, states, state = network.step(state, previous)
        log_p = log_p.view(*totals.shape, -1)  # [B, K, V]
        log_p[..., [PAD, UNKNOWN] if len(trail) else [PAD, UNKNOWN, END]] = -torch.inf
        log_p[limits[active] <= len(trail) + 1, :, END + 1 :] = -torch.inf
        totals, rows, pieces = _best_extensions(log_p, totals, room)
        trail.extend(states, rows, pieces)

        ended = (pieces == END) & totals.isfinite()  # [B, K]
        owners = active[:, None].expand_as(ended)[ended].tolist()
        for owner, hypothesis in zip(owners, trail.follow(ended, totals), strict=True):
            finished[owner].append(hypothesis)
        room = room - ended.sum(1)

        totals, order = totals.masked_fill(ended, -torch.inf).sort(descending=True, stable=True)
        alive = totals.isfinite().sum(1)  # [B]
        going_on, width = alive.nonzero()[:, 0], int(alive.max())
        kept = (order[going_on, :width] + going_on[:, None] * order.shape[1]).flatten()
        state = state.select(rows.flatten()[kept], going_on if len(going_on) < len(alive) else None)
        trail.select(kept)
        previous, totals = pieces.flatten()[kept], totals[going_on, :width]
        active, room = active[going_on], room[going_on]
    return finished


def _best_extensions(log_p: Tensor, totals: Tensor, room: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The totals, parent rows and pieces, each [B, K'], of each sentence's best ``room``."""
    sentences, width, vocabulary = log_p.shape
    extended = log_p.add_(totals[..., None]).flatten(1)  # [B, K * V]
    totals, best = extended.topk(min(int(room.max()), width * vocabulary))
    ranks = torch.arange(totals.shape[1], device=totals.device)
    first_row = width * torch.arange(sentences, device=totals.device)[:, None]
    totals = totals.masked_fill(ranks >= room[:, None], -torch.inf)
    return totals, first_row + best // vocabulary, best % vocabulary


class _Trail:
    """The pieces and decoder states behind each live hypothesis. A state is stored once."""

    def __init__(self) -> None:
        self._store = torch.empty(0)  # [capacity, H]
        self._used = 0
        self._history = torch.empty(0, 0, 2)  # [B * K, I, 2]: a piece, and its state's place

    def __len__(self) -> int:
        return self._history.shape[1]

    def extend(self, states: Tensor, rows: Tensor, pieces: Tensor) -> None:
        rows, used = rows.flatten(), self._used + len(states)
        if used > len(self._store):
            grown = states.new_empty(4 * used, states.shape[1])
            if self._used:
                grown[: self._used] = self._store[: self._used]
            self._store = grown
        self._store[self._used : used] = states
        latest = torch.stack([pieces.flatten(), self._used + rows], -1)[:, None]
        self._history = torch.cat([self._history[rows], latest], 1) if len(self) else latest
        self._used = used

    def select(self, rows: Tensor) -> None:
        self._history = self._history[rows]

    def follow(self, ended: Tensor, totals: Tensor) -> list[Hypothesis]:
        pieces, places = self._history[ended.flatten()].unbind(-1)
        return list(map(Hypothesis, pieces.tolist(), self._store[places], totals[ended].tolist()))
