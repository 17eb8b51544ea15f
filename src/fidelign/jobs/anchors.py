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


def anchors_for(pair: tuple[Document, Document], given: Anchors | None) -> list[Bead]:
    """The anchors for two files."""
    if isinstance(given, str | os.PathLike):
        return checked_anchors(read_beads(Path(given)), pair, given)
    beads = [Bead(tuple(bead[0]), tuple(bead[1])) for bead in given or ()]
    return checked_anchors(beads, pair, "anchors")


def anchors_in(
    given: Anchors | None, source: Path, names: Iterable[str]
) -> dict[str, tuple[str, list[Bead]]]:
    """From a folder of bead files as ``align`` writes them: each source's file and its beads."""
    if given is None:
        return {}
    if not (isinstance(given, str | os.PathLike) and Path(given).is_dir()):
        raise OptionError("for folders, anchors must be a folder of NAME.beads files")
    files = {name: beside(name, source, Path(given), ".beads") for name in names}
    found = {name: (str(file), read_beads(file)) for name, file in files.items() if file.exists()}
    if not found:
        examples = "".join(f", such as {file.name}" for file in list(files.values())[:1])
        raise InputError(f"{given} has no anchors for these documents{examples}")
    return found


def checked_anchors(beads: list[Bead], pair: tuple[Document, Document], name: object) -> list[Bead]:
    """In order. Raises unless they name the documents' segments, each at most once."""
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
