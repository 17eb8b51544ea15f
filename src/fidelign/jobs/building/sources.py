"""A build's documents: their names in the project, and what shows that they have changed."""

import os
from collections.abc import Sequence
from pathlib import Path

from fidelign.jobs.building.ledger import file_digest
from fidelign.jobs.documents.collection import files_of


class Sources:
    """Names start below the folder that holds all the roots, so they outlast a move."""

    def __init__(self, roots: Sequence[Path]) -> None:
        self.roots = list(roots)
        parents = [os.path.dirname(os.path.abspath(root)) for root in roots]  # noqa: PTH100, PTH120
        try:
            self._base: str | None = os.path.commonpath(parents)
        except ValueError:  # they are on different drives
            self._base = None

    def name(self, given: str) -> str:
        """For a file's path or a page's address."""
        if "://" in given or self._base is None:
            return given
        return Path(os.path.relpath(given, self._base)).as_posix()

    def contents(self) -> list[list[tuple[str, str]]]:
        """The name and the digest of each root's files."""
        return [
            [(self.name(str(path)), file_digest(path)) for path in files_of(root, self.roots)]
            for root in self.roots
        ]
