"""The attention decoder. It writes the translation, and a second one is the reconstructor.

With memory h, previous word y and state s, one step is:

    s'  = GRU1(s, E y)
    a_j = softmax_j v . tanh(A h_j + B s')
    c   = sum_j a_j h_j
    s   = GRU2(s', c)
    t   = norm(U s + C c + V E y)

The paper has tanh in the last line. Layer normalisation there, and on the memory, learns faster.
"""

from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn
from torch.nn import functional

from fidelign.neural.dropout import Dropout
from fidelign.neural.recurrent import Unit


@dataclass(frozen=True)
class DecoderState:
    """K hypotheses for each of B sentences. The K share their sentence's memory."""

    hidden: Tensor  # [B * K, H]
    memory: Tensor  # [B, J, M]
    keys: Tensor  # [B, 1, J, A]
    padding: Tensor  # [B, 1, J]: 0 at real positions, minus infinity elsewhere

    def select(self, rows: Tensor, sentences: Tensor | None = None) -> "DecoderState":
        """Keep these hypotheses and, if given, only these sentences."""
        hidden = self.hidden.index_select(0, rows)
        if sentences is None:
            return replace(self, hidden=hidden)
        return DecoderState(
            hidden, self.memory[sentences], self.keys[sentences], self.padding[sentences]
        )


class Attention(nn.Module):
    """Additive attention (Bahdanau, Cho and Bengio 2015).

    As tanh(u) = 2 sigmoid(2u) - 1, and the softmax ignores a constant, a sigmoid gives the same
    model with its weights doubled. It is three times as fast on a CPU.
    """

    def __init__(self, memory_width: int, state_width: int, width: int) -> None:
        super().__init__()
        self.key = nn.Linear(memory_width, width)
        self.query = nn.Linear(state_width, width, bias=False)
        self.energy = nn.Parameter(torch.randn(width) * 4 / width**0.5)

    def forward(self, hidden: Tensor, state: DecoderState) -> Tensor:
        """The context [B * K, M] for each hypothesis."""
        query = self.query(hidden).view(len(state.keys), -1, 1, len(self.energy))  # [B, K, 1, A]
        energy = (state.keys + query).sigmoid_() @ self.energy.to(query.dtype)  # [B, K, J]
        weights = (energy + state.padding).softmax(-1)  # [B, K, J]
        return torch.bmm(weights, state.memory).flatten(0, 1)


class Decoder(nn.Module):
    """Turns a memory and the words so far into the vector that predicts the next word."""

    def __init__(self, embedding: int, memory: int, hidden: int, attention: int) -> None:
        super().__init__()
        self.normalise = nn.LayerNorm(memory)
        self.first = nn.Linear(memory, hidden)
        self.word_unit = Unit(embedding, hidden)
        self.attention = Attention(memory, hidden, attention)
        self.context_unit = Unit(memory, hidden)
        self.readout = nn.Linear(hidden + memory + embedding, embedding)

    def start(self, memory: Tensor, mask: Tensor, dropout: Dropout) -> DecoderState:
        """The state before the first word, for memory [B, J, M] and its mask of real positions."""
        memory = dropout(self.normalise(memory))
        mean = (memory * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)  # [B, M]
        keys = self.attention.key(memory)[:, None]  # [B, 1, J, A]
        padding = torch.where(mask, 0.0, -torch.inf)[:, None]  # [B, 1, J]
        return DecoderState(self.first(mean).tanh(), memory.to(keys.dtype), keys, padding)

    def forward(self, state: DecoderState, previous: Tensor) -> tuple[Tensor, Tensor]:
        """Read the previous words' embeddings [B * K, I, E], one position after another.

        Returns the states s [B * K, I, H] and the readouts t [B * K, I, E].
        """
        hidden = state.hidden
        states, contexts = [], []
        for from_word in self.word_unit.input(previous).unbind(1):  # [B * K, 3H]
            hidden = self.word_unit(from_word, hidden)
            context = self.attention(hidden, state)  # [B * K, M]
            hidden = self.context_unit(self.context_unit.input(context), hidden)
            states.append(hidden)
            contexts.append(context)
        all_states = torch.stack(states, 1)
        joined = torch.cat([all_states, torch.stack(contexts, 1), previous.to(hidden.dtype)], -1)
        return all_states, functional.layer_norm(self.readout(joined), previous.shape[-1:])
