"""The model folder: a description, the weights and both subword models. Nothing is pickled."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch

from fidelign.core.errors import InputError, OutputError
from fidelign.core.files import Outputs, check_folder_writable, check_writable
from fidelign.neural.model import Model
from fidelign.neural.ranking import Ranking
from fidelign.neural.rnnsearch import Shape
from fidelign.neural.subwords import Subwords

FORMAT_VERSION = 1
_FILES = ("source.spm", "target.spm", "weights.safetensors", "model.json")
_TIED = "network.softmax.table"  # stored once, as the target embeddings


@dataclass(frozen=True)
class StoredModel:
    """All that a translator needs."""

    model: Model
    source: Subwords
    target: Subwords
    ranking: Ranking
    source_language: str
    longest_source: int  # pieces: nearly every training sentence was at most this long
    length_ratio: float  # target pieces per source piece in training
    training: dict[str, Any]  # a record of the run, for people


def check_destination(folder: Path) -> None:
    """Fail now if a model cannot be saved here, or would replace another program's files."""
    check_folder_writable(folder)
    if not folder.exists():
        return
    check_writable(folder / name for name in _FILES)
    if any((folder / name).exists() for name in _FILES):
        try:
            _read_description(folder)
        except InputError:
            raise OutputError(
                f"{folder} holds another kind of model. Choose a new folder"
            ) from None


def save(stored: StoredModel, folder: Path) -> None:
    """Write the folder. An earlier model there is replaced only once the new one is whole."""
    weights = {name: value.cpu() for name, value in stored.model.state_dict().items()}
    del weights[_TIED]
    description = {
        "format": "fidelign-model",
        "format_version": FORMAT_VERSION,
        "engine": "neural",
        "architecture": "rnnsearch",
        "shape": asdict(stored.model.shape),
        "ranking": asdict(stored.ranking),
        "source_language": stored.source_language,
        "longest_source": stored.longest_source,
        "length_ratio": stored.length_ratio,
        "training": stored.training,
    }
    contents = (
        stored.source.serialized,
        stored.target.serialized,
        safetensors.torch.save(weights),
        (json.dumps(description, indent=2) + "\n").encode(),
    )
    with Outputs() as outputs:
        outputs.folder(folder)
        for name, content in zip(_FILES, contents, strict=True):
            with outputs.binary(folder / name) as stream:
                stream.write(content)


def load(folder: Path) -> StoredModel:
    """Read a folder that ``save`` wrote."""
    description = _read_description(folder)
    if description.get("format_version") != FORMAT_VERSION:
        raise InputError(f"{folder} was written by a newer Fidelign. Upgrade to open it")
    try:
        source, target, packed = ((folder / name).read_bytes() for name in _FILES[:3])
        weights = safetensors.torch.load(packed)
        model = Model(Shape(**description["shape"]))
        model.load_state_dict({**weights, _TIED: weights["network.target_embedding.table"]})
        stored = StoredModel(
            model,
            Subwords(source),
            Subwords(target),
            Ranking(**description["ranking"]),
            description["source_language"],
            description["longest_source"],
            description["length_ratio"],
            description["training"],
        )
    except (OSError, KeyError, TypeError, RuntimeError, safetensors.SafetensorError) as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"the model in {folder} is damaged or incomplete: {cause}") from None
    pieces = model.shape.source_pieces, model.shape.target_pieces
    if (len(stored.source), len(stored.target)) != pieces:
        raise InputError(f"the model in {folder} is damaged: its subwords do not fit its weights")
    return stored


def _read_description(folder: Path) -> dict[str, Any]:
    if not folder.exists():
        raise InputError(f"{folder} does not exist. Make a model with: fidelign train")
    try:
        description = json.loads((folder / "model.json").read_bytes())
    except (OSError, ValueError):
        description = None
    if not isinstance(description, dict) or description.get("format") != "fidelign-model":
        raise InputError(f"{folder} is not a Fidelign model: it has no readable model.json")
    return description
