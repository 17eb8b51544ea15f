"""Dropout as a value that is passed to a network, so that each worker has its own random stream."""

import torch
from torch import Tensor


class Dropout:
    """Zeroes a share of its input and scales up the rest.

    It draws one random byte for each element, which is many times faster on a CPU than
    torch's dropout. The rate is therefore rounded to a multiple of 1/256.
    """

    def __init__(self, rate: float, generator: torch.Generator | None = None) -> None:
        self._threshold = round(rate * 256)
        self._generator = generator

    def __call__(self, values: Tensor) -> Tensor:
        if not self._threshold:
            return values
        words = torch.empty(-(-values.numel() // 8), dtype=torch.int64, device=values.device)
        words.random_(-(2**63), None, generator=self._generator)
        draws = words.view(torch.uint8)[: values.numel()].view(values.shape).to(values.dtype)
        keep = draws.sub_(self._threshold - 1).clamp_(0, 1)
        return values * keep.mul_(256 / (256 - self._threshold))


NO_DROPOUT = Dropout(0.0)
