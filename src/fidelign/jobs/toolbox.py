"""A project's memory, glossary and translator, kept open for a server's threads."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import NamedTuple

from fidelign.core.files import modified
from fidelign.core.translation import Translation
from fidelign.formats.dictionary import read_dictionary
from fidelign.formats.model import DESCRIPTION
from fidelign.formats.plain import read_lines
from fidelign.formats.project import Project, read_project
from fidelign.jobs.memory import Memory
from fidelign.jobs.translator import Translator


class Entry(NamedTuple):
    """A term. Those that the user wrote have no score."""

    source: str
    target: str
    score: float | None = None
    frequency: int | None = None
    example: str = ""
    translation: str = ""


class Toolbox:
    """What a build or the user changes meanwhile is read again."""

    def __init__(self, project: Project) -> None:
        self.project, self._lock = project, Lock()
        self.memories = Memory(project.memory), Memory(project.memory, reverse=True)
        self._loaded: tuple[object, Translator] | None = None
        self._entries: tuple[object, list[Entry]] | None = None

    def terms(self, text: str, most: int) -> list[Entry]:
        """Those that hold the text on either side: the user's own, and then whole words first."""
        project, wanted = self.project, text.strip().casefold()
        stamp = modified(project.terms), modified(project.glossary)
        if not self._entries or self._entries[0] != stamp:
            own = read_dictionary(project.terms, project.languages) if stamp[0] else []
            rows = (line.split("\t") for line in read_lines(project.glossary)) if stamp[1] else ()
            found = [Entry(a, b, float(c), int(d), *rest[:2]) for a, b, c, d, *rest in rows]
            self._entries = stamp, [Entry(*pair) for pair in own] + found
        found = [
            e
            for e in self._entries[1]
            if wanted in e.source.casefold() or wanted in e.target.casefold()
        ]
        found.sort(
            key=lambda e: (
                e.score is not None,
                wanted not in (e.source.casefold(), e.target.casefold()),
            )
        )
        return found[:most]

    def translate(self, lines: Sequence[str], explain: bool) -> list[Translation]:
        """One for each line."""
        with self._lock:
            return list(self._translator().stream(lines, explain=explain))

    def translate_page(self, page: str) -> str:
        """HTML, whole or in part."""
        with self._lock, TemporaryDirectory() as folder:
            given, result = Path(folder, "page.html"), Path(folder, "result.html")
            given.write_text(page, "utf-8-sig")  # the mark outweighs what the page declares
            self._translator().document(given, result)
            return result.read_text("utf-8-sig")

    def _translator(self) -> Translator:
        project = read_project(self.project.folder)
        stamp = modified(project.terms), project.model and modified(project.model / DESCRIPTION)
        if not self._loaded or self._loaded[0] != stamp:
            self._loaded = stamp, Translator(project.folder)
        return self._loaded[1]
