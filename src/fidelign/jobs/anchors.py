"""The caller's anchors for ``align``: read, and checked against the documents."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from fidelign.core.alignment import Bead
from fidelign.core.document import Document
from fidelign.core.errors import InputError, OptionError
from fidelign.core.files import PathLike
from fidelign.formats.beads import read_beads
from fidelign.jobs.paths import beside

Anchors = PathLike | Iterable[Bead | tuple[Sequence[int], Sequence[int]]]


def anchors_for(
    pairs: Sequence[tuple[Document, Document]], source: Path, given: Anchors | None
) -> list[list[Bead]]:
    """Each pair's anchors. For folders, ``given`` is a folder of bead files as ``align`` writes."""
    if given is None:
        return []
    path = Path(given) if isinstance(given, str | os.PathLike) else None
    if source.is_dir():
        if not (path and path.is_dir()):
            raise OptionError("for two folders, anchors must be a folder of NAME.beads files")
        files = [beside(Path(pair[0].name), source, path, ".beads") for pair in pairs]
        if not any(file.exists() for file in files):
            raise InputError(f"{path} has no anchors for these documents, such as {files[0].name}")
        return [
            _checked(read_beads(file), pair, file) if file.exists() else []
            for file, pair in zip(files, pairs, strict=True)
        ]
    if isinstance(given, str | os.PathLike):
        return [_checked(read_beads(Path(given)), pairs[0], given)]
    return [_checked([Bead(tuple(bead[0]), tuple(bead[1])) for bead in given], pairs[0], "anchors")]


def _checked(beads: list[Bead], pair: tuple[Document, Document], name: object) -> list[Bead]:
    beads = sorted({Bead(tuple(sorted(s)), tuple(sorted(t))) for s, t, _ in beads if s or t})
    for document, sides in zip(
        pair, ([b.source for b in beads], [b.target for b in beads]), strict=True
    ):
        seen: set[int] = set()
        for number in (number for side in sides for number in side):
            if not 0 <= number < len(document.segments):
                last = len(document.segments) - 1
                raise InputError(f"{name}: {document.name} has sentences 0 to {last}, not {number}")
            if number in seen:
                raise InputError(f"{name}: sentence {number} of {document.name} is anchored twice")
            seen.add(number)
    return beads
