"""Coverage (Tu, Lu, Liu, Liu and Li 2016): for each source word, a record of the attention paid."""

import torch
from torch import Tensor, nn

from fidelign.neural.ops.gru import gru
from fidelign.neural.ops.linear import Linear

NEURAL_WIDTH = 100


class LinguisticCoverage(nn.Module):
    """C_ij = C_(i-1)j + a_ij / F_j, where the fertility F_j = 2 sigmoid(u . h_j)."""

    width = 1

    def __init__(self, memory: int, hidden: int) -> None:
        super().__init__()
        self.fertility = Linear(memory, 1, bias=True)
        self.key = Linear(self.width, hidden)

    def prepare(self, memory: Tensor) -> Tensor:
        """What each update needs of the annotations [N, M]."""
        return 2 * self.fertility.forward(memory).sigmoid()

    def forward(
        self, coverage: Tensor, weights: Tensor, prepared: Tensor, before: Tensor
    ) -> Tensor:
        """The next [N, J, width], from attention [N, J, 1] and the state before the step."""
        return coverage + weights / prepared.clamp(min=0.01)


class NeuralCoverage(nn.Module):
    """C_ij = GRU(C_(i-1)j, [a_ij; h_j; s_(i-1)]). It is called like ``LinguisticCoverage``."""

    width = NEURAL_WIDTH

    def __init__(self, memory: int, hidden: int) -> None:
        super().__init__()
        self.from_weight = nn.Parameter(torch.zeros(3 * self.width))
        self.from_memory = Linear(memory, 3 * self.width, bias=True)
        self.from_decoder = Linear(hidden, 3 * self.width)
        self.recurrent = Linear(self.width, 3 * self.width)
        self.key = Linear(self.width, hidden)

    def prepare(self, memory: Tensor) -> Tensor:
        return self.from_memory.forward(memory)

    def forward(
        self, coverage: Tensor, weights: Tensor, prepared: Tensor, before: Tensor
    ) -> Tensor:
        inputs = torch.addcmul(
            prepared + self.from_decoder(before)[:, None], weights, self.from_weight
        )
        rows = coverage.flatten(0, 1)  # [N * J, width]
        return gru(inputs.flatten(0, 1), self.recurrent(rows), rows).view_as(coverage)
