"""An unfinished run, as one safetensors file in the model folder."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch
import torch
from torch import Tensor

from fidelign.core.errors import InputError
from fidelign.core.files import Outputs, remove_leftovers
from fidelign.core.report import Stage, Validation
from fidelign.formats.model import CHECKPOINT
from fidelign.neural import storage
from fidelign.neural.networks.design import Design
from fidelign.neural.reader import Reader
from fidelign.neural.training.feed import Place
from fidelign.neural.training.recipe import Recipe
from fidelign.neural.training.schedule import Progress

_VERSION = 1
_CURE = "To discard it, use --restart"


@dataclass
class Checkpoint:
    """``arrays`` is empty before the first update."""

    inputs: dict[str, Any]  # what a run must share with this one to resume it
    reader: Reader
    recipe: Recipe
    progress: Progress
    arrays: dict[str, Tensor]

    def packed(self) -> bytes:
        """As a file's content."""
        description, vocabularies = storage.pack_reader(self.reader)
        record = {
            "format_version": _VERSION,
            "inputs": self.inputs,
            "reader": description,
            "recipe": asdict(self.recipe),
            "progress": asdict(self.progress),
        }
        blobs = {
            "record": json.dumps(record).encode(),
            "source": vocabularies[0],
            "target": vocabularies[1],
        }
        arrays = {
            name: torch.frombuffer(bytearray(data), dtype=torch.uint8)
            for name, data in blobs.items()
        }
        return safetensors.torch.save(
            arrays | {name: each.cpu() for name, each in self.arrays.items()}
        )

    @classmethod
    def unpacked(cls, data: bytes) -> "Checkpoint":
        """The reverse of ``packed``."""
        arrays = safetensors.torch.load(data)
        text, *vocabularies = (
            arrays.pop(name).numpy().tobytes() for name in ("record", "source", "target")
        )
        record = json.loads(text)
        if record["format_version"] != _VERSION:
            raise ValueError("it was written by another release")
        recipe, progress = record["recipe"], record["progress"]
        recipe["design"], progress["place"] = Design(**recipe["design"]), Place(*progress["place"])
        progress["stages"] = [Stage(**each) for each in progress["stages"]]
        progress["curve"] = [Validation(**each) for each in progress["curve"]]
        reader = storage.unpack_reader(record["reader"], vocabularies)
        return cls(record["inputs"], reader, Recipe(**recipe), Progress(**progress), arrays)

    def save(self, folder: Path) -> None:
        """Replace the last checkpoint, once this one is whole."""
        with Outputs() as outputs:
            outputs.folder(folder)
            with outputs.binary(folder / CHECKPOINT) as stream:
                stream.write(self.packed())


def find(folder: Path, inputs: dict[str, Any]) -> Checkpoint | None:
    """The folder's unfinished run. It is an error if that had other inputs."""
    path = folder / CHECKPOINT
    remove_leftovers(path)
    if not path.exists():
        return None
    try:
        found = Checkpoint.unpacked(path.read_bytes())
    except (OSError, KeyError, TypeError, ValueError, safetensors.SafetensorError) as error:
        raise InputError(f"cannot resume from {path}: {error}. {_CURE}") from None
    if changed := [name for name, value in inputs.items() if found.inputs.get(name) != value]:
        names = " and ".join(changed).replace("_", "-")
        raise InputError(
            f"{folder} holds an unfinished run with another {names}. "
            f"To resume it, give the same ones. {_CURE}"
        )
    return found
