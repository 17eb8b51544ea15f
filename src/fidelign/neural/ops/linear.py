"""Linear layers: in int8 for decoding, and with one weight gradient for all of a recurrence."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from fidelign.hardware.int8 import Int8Linear

Layer = Callable[[Tensor], Tensor]


class Linear(nn.Module):
    """Its weights are left unset, for ``initialise`` or a stored model to fill."""

    def __init__(self, inputs: int, outputs: int, bias: bool = False) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(outputs, inputs))
        self.bias = nn.Parameter(torch.zeros(outputs)) if bias else None
        self._integers: Layer | None = None

    def quantise(self) -> None:
        """Multiply in int8 from now on. The layer can no longer be trained."""
        self._integers = Int8Linear(self.weight.data, self.bias)

    def forward(self, inputs: Tensor) -> Tensor:
        if self._integers:
            return self._integers(inputs)
        return functional.linear(inputs, self.weight, self.bias)

    def for_steps(self) -> Layer:
        """The layer, for use at each step of one pass. It must have no bias.

        Autograd would make a whole weight gradient at each step and add them up. This keeps each
        step's input and gradient, and multiplies them once.
        """
        if not torch.is_grad_enabled():
            return self.forward
        steps: list[tuple[Tensor, Tensor]] = []
        weight = _Gathered.apply(self.weight, steps)
        return lambda inputs: _Step.apply(inputs, weight, steps)


class _Gathered(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, weight: Tensor, steps: list[tuple[Tensor, Tensor]]) -> Tensor:
        ctx.steps = steps
        ctx.set_materialize_grads(False)
        return weight.detach()

    @staticmethod
    def backward(ctx: Any, _: None) -> tuple[Tensor, None]:
        inputs, gradients = map(torch.cat, zip(*ctx.steps, strict=True))
        ctx.steps.clear()
        return gradients.T @ inputs, None


class _Step(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, inputs: Tensor, weight: Tensor, steps: list[Any]) -> Tensor:
        ctx.steps = steps
        ctx.save_for_backward(inputs, weight)
        return functional.linear(inputs, weight)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        inputs, weight = ctx.saved_tensors
        ctx.steps.append((inputs, gradient))
        return gradient @ weight, None, None
