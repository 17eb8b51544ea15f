"""The folder that ``build`` makes: the names of its files, and its description."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fidelign.core.corpus import Languages
from fidelign.core.errors import InputError
from fidelign.core.files import Outputs, PathLike

_FORMAT, _VERSION = "fidelign-project", 1
DESCRIPTION = "project.json"


@dataclass(frozen=True)
class Layout:
    """Where a project keeps each thing. No path is stored, so the folder can be moved."""

    folder: Path

    @property
    def memory(self) -> Path:
        return self.folder / "translations.memory"

    @property
    def glossary(self) -> Path:
        """The extracted glossary, as TSV. It is empty if no terms were found."""
        return self.folder / "glossary.tsv"

    @property
    def terms(self) -> Path:
        """The user's own glossary, which may not exist. ``build`` never touches it."""
        return self.folder / "terms.tsv"

    @property
    def corpus(self) -> Path:
        """The good pairs, each once, as TSV."""
        return self.folder / "corpus.tsv"

    @property
    def rejected(self) -> Path:
        return self.folder / "rejected.tsv"

    @property
    def held_out(self) -> Path:
        """Source, reference and translation of each pair that the translator is scored on."""
        return self.folder / "held-out.tsv"

    @property
    def report(self) -> Path:
        return self.folder / "report.html"

    @property
    def decisions(self) -> Path:
        """The reviewer's, which may not exist. ``build`` applies them."""
        return self.folder / "decisions.review"

    @property
    def added(self) -> Path:
        """The alignments of the pairs that the reviewer added."""
        return self.work / "added.sqlite"

    @property
    def work(self) -> Path:
        """What ``build`` keeps for itself."""
        return self.folder / ".build"

    @property
    def alignments(self) -> Path:
        """For ``formats.alignments``."""
        return self.work / "alignments.sqlite"

    @property
    def model_places(self) -> tuple[Path, Path]:
        """The translator's folder, and where it waits while a new one takes that name."""
        return self.folder / "model", self.work / "earlier-model"


@dataclass(frozen=True)
class Project(Layout):
    """A finished project. It has no ``model`` if its corpus was too small to learn from."""

    languages: Languages
    model: Path | None


def is_project(folder: PathLike) -> bool:
    """Whether ``build`` made this folder, or began to."""
    return _description(Path(folder)) is not None


def read_project(folder: PathLike) -> Project:
    """During a rebuild, this is the earlier project."""
    layout = Layout(Path(folder))
    if not layout.folder.exists():
        raise InputError(f"{folder} does not exist. Make a project with: fidelign build")
    if (description := checked_description(layout.folder)) is None:
        raise InputError(f"{folder} is not a Fidelign project: it has no readable {DESCRIPTION}")
    match description.get("languages"):
        case [str(source), str(target)]:
            model = next((each for each in layout.model_places if each.is_dir()), None)
            return Project(layout.folder, (source, target), model)
    raise InputError(f"the build of {folder} is unfinished. To resume it, run fidelign build again")


def checked_description(folder: Path) -> dict[str, Any] | None:
    """None if the folder is not a project. Raises if it is of a newer format."""
    description = _description(folder)
    if description and description.get("format_version") != _VERSION:
        raise InputError(f"{folder} was written by a newer Fidelign. Upgrade to open it")
    return description


def write_description(folder: Path, languages: Languages | None) -> None:
    """A project has no languages until its first build has finished."""
    description = {"format": _FORMAT, "format_version": _VERSION, "languages": languages}
    with Outputs() as outputs, outputs.text(folder / DESCRIPTION) as stream:
        print(json.dumps(description), file=stream)


def _description(folder: Path) -> dict[str, Any] | None:
    try:
        found = json.loads((folder / DESCRIPTION).read_bytes())
    except (OSError, ValueError):
        return None
    return found if isinstance(found, dict) and found.get("format") == _FORMAT else None
