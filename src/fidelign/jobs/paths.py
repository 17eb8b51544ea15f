"""Arguments that name one file or several, and names that follow from others."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from fidelign.core.files import PathLike

Paths = PathLike | Sequence[PathLike]


def as_paths(paths: Paths) -> list[Path]:
    """One path or several, as a list."""
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(each) for each in paths]


def legible(name: str) -> str:
    r"""A file's name as text that can be written. A byte that is not UTF-8 is spelt out.

    >>> print(legible("caf\udce9.txt"))
    caf\xe9.txt
    """
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def beside(name: str, folder: Path, other: Path, suffix: str) -> Path:
    """The name in ``other`` that answers to a file in ``folder`` or a page, with another ending."""
    if "://" in name:
        return other / (re.sub(r"[^\w.-]+", "_", name.partition("://")[2])[-200:] + suffix)
    return other / Path(name).relative_to(folder).with_suffix(suffix)
