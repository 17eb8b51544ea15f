"""Arguments that name one file or several, and names that follow from others."""

import os
from collections.abc import Sequence
from pathlib import Path

from fidelign.core.files import PathLike

Paths = PathLike | Sequence[PathLike]


def as_paths(paths: Paths) -> list[Path]:
    """One path or several, as a list."""
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(each) for each in paths]


def beside(file: Path, folder: Path, other: Path, suffix: str) -> Path:
    """The name in ``other`` that answers to a file in ``folder``, with another ending."""
    return other / file.relative_to(folder).with_suffix(suffix)
