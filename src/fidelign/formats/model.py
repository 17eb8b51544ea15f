"""A model folder: its description, which can be read without torch, and its engine's files."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fidelign.core.errors import InputError, OutputError
from fidelign.core.files import Outputs, check_folder_writable, check_writable

FORMAT: dict[str, Any] = {"format": "fidelign-model", "format_version": 1}
DESCRIPTION, CHECKPOINT = "model.json", "checkpoint.safetensors"
ENGINE_FILES = {
    "neural": ("source.vocabulary", "target.vocabulary", "weights.safetensors"),
    "phrase": ("phrases.safetensors",),
}


def read_description(folder: Path) -> dict[str, Any]:
    """What ``train`` recorded."""
    if not folder.exists():
        raise InputError(f"{folder} does not exist. Make a model with: fidelign train")
    try:
        description = json.loads((folder / DESCRIPTION).read_bytes())
    except (OSError, ValueError):
        description = None
    if not isinstance(description, dict) or description.get("format") != FORMAT["format"]:
        if (folder / CHECKPOINT).exists():
            raise InputError(f"the training in {folder} is unfinished. To resume it, run it again")
        raise InputError(f"{folder} is not a Fidelign model: it has no readable {DESCRIPTION}")
    if description.get("format_version") != FORMAT["format_version"]:
        raise InputError(f"{folder} was written by a newer Fidelign. Upgrade to open it")
    return description


def check_destination(folder: Path, engine: str) -> None:
    """Fail now if a model cannot be saved here, or would replace another program's files."""
    check_folder_writable(folder)
    if not folder.exists():
        return
    paths = [folder / name for name in (*ENGINE_FILES[engine], DESCRIPTION)]
    check_writable(paths)
    if any(path.exists() for path in paths) and not (folder / CHECKPOINT).exists():
        try:
            read_description(folder)
        except InputError:
            raise OutputError(
                f"{folder} holds another kind of model. Choose a new folder"
            ) from None


def write_model(folder: Path, description: dict[str, Any], contents: Sequence[bytes]) -> None:
    """An earlier model there, of either engine, is replaced only once the new one is whole."""
    try:
        earlier = ENGINE_FILES.get(str(read_description(folder).get("engine")), ())
    except InputError:
        earlier = ()
    names = *ENGINE_FILES[description["engine"]], DESCRIPTION
    text = json.dumps(FORMAT | description, indent=2, ensure_ascii=False) + "\n"
    with Outputs() as outputs:
        outputs.folder(folder)
        for name, content in zip(names, (*contents, text.encode()), strict=True):
            with outputs.binary(folder / name) as stream:
                stream.write(content)
    for name in {*earlier} - {*names}:
        (folder / name).unlink(missing_ok=True)
