"""Linear layers in 8-bit integers, which x86 processors run faster than even bf16."""

import platform
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from fidelign.core.compilation import kernel


def is_available() -> bool:
    """Whether torch has fast integer products on this processor."""
    return platform.machine() in ("x86_64", "AMD64") and torch.backends.mkldnn.is_available()


class Int8Linear:
    """Each token has a scale of its own, so that its batch mates cannot change its vector."""

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor | None) -> None:
        # Weights get 7 bits, because AVX2 adds two products in 16.
        self._scales = weight.abs().amax(1).clamp_min_(1e-12) / 63
        integers = (weight / self._scales[:, None]).round_().to(torch.int8)
        self._packed = torch.ops.onednn.qlinear_prepack(integers, None)
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        self._bias = (torch.zeros(len(weight)) if bias is None else bias).numpy()

    def __call__(self, inputs: torch.Tensor) -> torch.Tensor:
        """What the layer gives, to about two digits."""
        rows = np.ascontiguousarray(inputs.numpy()).reshape(-1, inputs.shape[-1])
        integers, scales = _quantised(rows)
        products = torch.ops.onednn.qlinear_pointwise(
            torch.from_numpy(integers), 1.0, 128, self._packed, self._scales, self._zeros,
            None, 1.0, 0, torch.float32, "none", [], "",
        ).numpy()  # fmt: skip
        _rescale(products, scales, self._bias)
        return torch.from_numpy(products.reshape(*inputs.shape[:-1], -1))


@kernel(fastmath=True)
def _quantised(rows: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    integers, scales = np.empty(rows.shape, np.uint8), np.empty(len(rows), np.float32)
    bits, largest = rows.view(np.int32), scales.view(np.int32)
    for n in range(len(rows)):
        most = np.int32(1 << 27)  # magnitudes are in the order of their bits, whose maximum is fast
        for at in range(rows.shape[1]):
            most = max(most, np.int32(bits[n, at] & 0x7FFFFFFF))
        largest[n] = most
        factor = np.float32(127) / scales[n]
        scales[n] = 1 / factor
        for at in range(rows.shape[1]):
            integers[n, at] = np.int32(rows[n, at] * factor + np.float32(128.5))
    return integers, scales


@kernel(fastmath=True)
def _rescale(products: NDArray[Any], scales: NDArray[Any], bias: NDArray[Any]) -> None:
    for n, scale in enumerate(scales):
        for at in range(len(bias)):
            products[n, at] = products[n, at] * scale + bias[at]
