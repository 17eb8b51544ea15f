"""Arguments that name one file or several."""

import os
from collections.abc import Sequence
from pathlib import Path

from fidelign.core.files import PathLike

Paths = PathLike | Sequence[PathLike]


def as_paths(paths: Paths) -> list[Path]:
    """One path or several, as a list."""
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(each) for each in paths]
