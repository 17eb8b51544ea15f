"""Linear layers in 8-bit integers, which x86 processors run faster than even bf16."""

import platform

import torch

_MIDDLE = torch.tensor(128.5)  # the half makes truncation round


def is_available() -> bool:
    """Whether torch has fast integer products on this processor."""
    return platform.machine() in ("x86_64", "AMD64") and torch.backends.mkldnn.is_available()


class Int8Linear:
    """Each token has a scale of its own, so that its batch mates cannot change its vector."""

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor) -> None:
        # Weights get 7 bits, because AVX2 adds two products in 16.
        self._scales = _largest(weight).squeeze(1) / 63
        integers = (weight / self._scales[:, None]).round_().to(torch.int8)
        self._packed = torch.ops.onednn.qlinear_prepack(integers, None)
        self._zeros, self._bias = torch.zeros(len(weight), dtype=torch.long), bias

    def __call__(self, inputs: torch.Tensor) -> torch.Tensor:
        """What the layer gives, to about two digits."""
        scale = _largest(inputs) / 127
        integers = torch.addcmul(_MIDDLE, inputs, 1 / scale).to(torch.uint8)
        products = torch.ops.onednn.qlinear_pointwise(
            integers, 1.0, 128, self._packed, self._scales, self._zeros,
            None, 1.0, 0, torch.float32, "none", [], "",
        )  # fmt: skip
        return torch.addcmul(self._bias, products, scale, out=products)


def _largest(rows: torch.Tensor) -> torch.Tensor:
    return torch.maximum(rows.amax(-1, True), -rows.amin(-1, True)).clamp_min_(1e-12)
