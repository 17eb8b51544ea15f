"""Gated recurrent units (Cho et al. 2014), and the bidirectional encoder made of them."""

import torch
from torch import Tensor, nn


def gru(from_input: Tensor, from_state: Tensor, state: Tensor) -> Tensor:
    """The next state [..., H], given both products [..., 3H] in the order reset, update, new."""
    width = state.shape[-1]
    input_gates, input_new = from_input.split_with_sizes([2 * width, width], -1)
    state_gates, state_new = from_state.split_with_sizes([2 * width, width], -1)
    reset, update = (input_gates + state_gates).sigmoid_().chunk(2, -1)
    new = torch.addcmul(input_new, reset, state_new).tanh_()
    return torch.lerp(new, state.to(new.dtype), update)


class Unit(nn.Module):
    """One GRU's weights. The input product is apart, so that all steps can share one call."""

    def __init__(self, input_width: int, width: int) -> None:
        super().__init__()
        self.input = nn.Linear(input_width, 3 * width)
        self.state = nn.Linear(width, 3 * width, bias=False)
        for gate in self.state.weight.chunk(3):
            nn.init.orthogonal_(gate.data)

    def forward(self, from_input: Tensor, state: Tensor) -> Tensor:
        return gru(from_input, self.state(state), state)


class Encoder(nn.Module):
    """A GRU in each direction. Padding never reaches a real position."""

    def __init__(self, input_width: int, width: int) -> None:
        super().__init__()
        self.width = width
        self.rightward = Unit(input_width, width)
        self.leftward = Unit(input_width, width)

    def forward(self, embedded: Tensor, mask: Tensor) -> Tensor:
        """Annotations [B, J, 2H] from embeddings [B, J, E] and the mask of real positions."""
        sentences, length = mask.shape
        # Each sentence is mirrored within its own length, so its padding comes last both ways.
        steps = torch.arange(length, device=mask.device)
        mirrored = torch.where(mask, mask.sum(1, keepdim=True) - 1 - steps, steps)  # [B, J]
        mirrored = mirrored + length * torch.arange(sentences, device=mask.device)[:, None]

        def mirror(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, mirrored.flatten()).view_as(values)

        rightward = self._run(self.rightward, embedded)
        leftward = mirror(self._run(self.leftward, mirror(embedded)))
        return torch.cat([rightward, leftward], -1)

    def _run(self, unit: Unit, embedded: Tensor) -> Tensor:
        state = embedded.new_zeros(len(embedded), self.width)  # [B, H]
        states = []
        for from_input in unit.input(embedded).unbind(1):  # [B, 3H]
            state = unit(from_input, state)
            states.append(state)
        return torch.stack(states, 1)  # [B, J, H]
