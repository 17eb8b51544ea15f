"""Neural models that a process loads once, however many shards it is given."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from fidelign.options.runtime import Device, RuntimeOptions

if TYPE_CHECKING:
    from fidelign.encoder.model import Encoder
    from fidelign.jobs.translator import Translator


@lru_cache(1)
def load_encoder(name: str, device: Device, threads: int | None, whole: bool = False) -> "Encoder":
    """With the layers that alignment needs, or else ``whole``."""
    from fidelign.encoder.bert import DEPTH
    from fidelign.encoder.model import Encoder

    return Encoder(name, RuntimeOptions(device=device, threads=threads), 1 if whole else DEPTH)


@lru_cache(1)
def load_translator(folder: Path, version: object, device: Device, threads: int) -> "Translator":
    """``version`` changes when the folder's model does."""
    from fidelign.jobs.translator import Translator

    return Translator(folder, device=device, threads=threads)
