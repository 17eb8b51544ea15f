"""Where a neural model runs."""

from dataclasses import dataclass
from typing import Literal

from fidelign.options.checks import check_choice, check_range

Device = Literal["auto", "cpu", "cuda"]
Precision = Literal["auto", "fp32", "bf16", "int8"]


@dataclass(frozen=True, kw_only=True)
class RuntimeOptions:
    """Where a neural model runs.

    Parameters
    ----------
    device
        With auto, CUDA when it is present.
    precision
        With auto, bf16 where the hardware has it. Other x86 processors translate in int8.
    threads
        How many threads to use. By default, one for each core.
    """

    device: Device = "auto"
    precision: Precision = "auto"
    threads: int | None = None

    def __post_init__(self) -> None:
        check_choice("device", self.device, Device)
        check_choice("precision", self.precision, Precision)
        check_range("threads", self.threads, 1)
