"""The description in a model folder, which can be read without torch."""

import json
from pathlib import Path
from typing import Any

from fidelign.core.errors import InputError

FORMAT: dict[str, Any] = {"format": "fidelign-model", "format_version": 1}
DESCRIPTION, CHECKPOINT = "model.json", "checkpoint.safetensors"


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
