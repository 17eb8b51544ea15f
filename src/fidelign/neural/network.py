"""What search, training and the reconstructor may ask of a translation network."""

from typing import NamedTuple, Protocol, Self, TypeVar

from torch import Tensor

from fidelign.neural.dropout import Dropout


class State(Protocol):
    """Hypotheses in rows, an equal number for each sentence, sentence by sentence."""

    def select(self, rows: Tensor, sentences: Tensor | None = None) -> Self:
        """Keep these hypotheses and, if given, only these sentences."""


S = TypeVar("S", bound=State)


class Forced(NamedTuple):
    """A teacher-forced pass."""

    states: Tensor  # [B, I, H]: what the reconstructor reads
    readout: Tensor  # [B, I, E]: what the softmax reads


class Network(Protocol[S]):
    """A model of P(target | source), equation 1 of the paper."""

    def start(self, source: Tensor) -> S:
        """One empty hypothesis for each sentence of [B, J]."""

    def step(self, state: S, previous: Tensor) -> tuple[Tensor, Tensor, S]:
        """Extend N hypotheses: log-probabilities [N, V], decoder states [N, H], the next state."""

    def force(self, source: Tensor, target: Tensor, dropout: Dropout) -> Forced:
        """Read the whole target [B, I]."""
