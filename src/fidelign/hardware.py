"""Where a network runs, in what precision and on how many threads."""

import ctypes
import platform
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import dataclass

import torch

from fidelign.core.errors import FidelignError
from fidelign.core.threads import thread_pool
from fidelign.options import RuntimeOptions


@dataclass(frozen=True)
class Hardware:
    """A device, whether matrix products run in bf16 on it, and the threads that may be used."""

    device: torch.device
    bf16: bool
    threads: int

    @classmethod
    def choose(cls, options: RuntimeOptions) -> "Hardware":
        """Resolve ``auto``: CUDA when present, and bf16 where the processor has it natively."""
        present = torch.cuda.is_available()
        if options.device == "cuda" and not present:
            raise FidelignError("torch finds no CUDA device. Use --device cpu")
        if present and options.device != "cpu":
            device, native = "cuda", torch.cuda.is_bf16_supported(including_emulation=False)
        else:
            features = torch.cpu.get_capabilities()
            device = "cpu"
            native = any(features.get(name) for name in ("avx512_bf16", "amx_bf16"))
        bf16 = native if options.precision == "auto" else options.precision == "bf16"
        return cls(torch.device(device), bf16, options.threads or torch.get_num_threads())

    def autocast(self) -> torch.autocast:
        """The precision context. It holds for the thread that enters it."""
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.bf16)

    @contextmanager
    def workers(self, most: int) -> Iterator[Executor]:
        """Up to ``most`` workers, which share the threads.

        A recurrent step is too small for torch to split well between cores, so it is faster
        to give each core a batch of its own. A GPU gets one worker.
        """
        count = 1 if self.device.type == "cuda" else min(max(most, 1), self.threads)
        before = torch.get_num_threads()
        torch.set_num_threads(self.threads // count)
        try:
            with thread_pool(count) as pool:
                yield pool
        finally:
            torch.set_num_threads(before)

    def __str__(self) -> str:
        place = "CUDA" if self.device.type == "cuda" else f"{self.threads} CPU threads"
        return f"{place}, {'bf16' if self.bf16 else 'fp32'}"


def keep_freed_memory() -> None:
    """Ask glibc to reuse large blocks. Otherwise each batch pays to fault its pages in afresh."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3  # from malloc.h
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(mmap_threshold, 32 << 20)
        mallopt(trim_threshold, 1 << 30)
