"""What the last build was asked for, so that corrections can be applied without asking again."""

import json
import os
from pathlib import Path
from typing import NamedTuple

from fidelign.core.errors import InputError
from fidelign.core.files import Outputs
from fidelign.formats.project import Layout


class Order(NamedTuple):
    """The documents may have gone since."""

    roots: list[Path]
    lines: bool
    min_score: float


def save_order(layout: Layout, order: Order) -> None:
    """Each root is kept as seen from the project too, for when both are moved."""
    home = layout.folder.resolve()
    roots = [
        [str(root), os.path.relpath(root, home) if root.anchor == home.anchor else str(root)]
        for root in map(Path.absolute, order.roots)
    ]
    with Outputs() as outputs, outputs.text(layout.work / "order.json") as stream:
        json.dump([roots, *order[1:]], stream)


def read_order(layout: Layout) -> Order:
    """Undo ``save_order``."""
    try:
        roots, lines, min_score = json.loads((layout.work / "order.json").read_bytes())
    except (OSError, ValueError):
        raise InputError(
            f"{layout.folder} lacks the record of its build. Run fidelign build again"
        ) from None
    near = [Path(os.path.normpath(layout.folder.resolve() / root)) for _, root in roots]
    found = near if all(map(Path.exists, near)) else [Path(root) for root, _ in roots]
    return Order(found, lines, min_score)
