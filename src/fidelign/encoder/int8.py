"""Linear layers in 8-bit integers, which x86 processors run faster than even bf16."""

import platform

import torch
from torch import nn


def is_available() -> bool:
    """Whether torch has fast integer products on this processor."""
    return platform.machine() in ("x86_64", "AMD64") and torch.backends.mkldnn.is_available()


class Int8Linear(nn.Module):
    """Each token has a scale of its own, so that its batch mates cannot change its vector."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        # Weights get 7 bits, because AVX2 adds two products in 16.
        self.scales = linear.weight.abs().amax(1).clamp_min(1e-12) / 63
        weight = (linear.weight / self.scales[:, None]).round_().to(torch.int8)
        self.packed = torch.ops.onednn.qlinear_prepack(weight, None)
        self.zeros = torch.zeros(len(weight), dtype=torch.long)
        self.shift = torch.zeros(len(weight)) if linear.bias is None else linear.bias.detach()

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        """What the layer gives, to about two digits."""
        scale = torch.maximum(inputs.amax(-1, True), -inputs.amin(-1, True)).clamp_min_(1e-12) / 127
        integers = torch.addcmul(_MIDDLE, inputs, 1 / scale).to(torch.uint8)
        products = torch.ops.onednn.qlinear_pointwise(
            integers, 1.0, 128, self.packed, self.scales, self.zeros,
            None, 1.0, 0, torch.float32, "none", [], "",
        )  # fmt: skip
        return torch.addcmul(self.shift, products, scale, out=products)


_MIDDLE = torch.tensor(128.5)  # the half makes truncation round


def quantise(model: nn.Module) -> None:
    """Replace the linear layers inside a model's stack of layers."""
    for stack in [module for module in model.modules() if isinstance(module, nn.ModuleList)]:
        for parent in list(stack.modules()):
            for name, child in parent.named_children():
                if type(child) is nn.Linear:
                    setattr(parent, name, Int8Linear(child))
