"""Pairing the files of two folders by their names."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from fidelign.core.errors import InputError
from fidelign.text.codes import LANGUAGE_CODE

_ENDING = re.compile(r"(?:\.[^./]*)?(?:\.gz)?$")
_LANGUAGE_MARK = re.compile(rf"[._ -]{LANGUAGE_CODE}$")
_SYSTEM_FILES = ("thumbs.db", "desktop.ini")


class Pairing(NamedTuple):
    """Pairs of files, and the files that found no partner."""

    pairs: list[tuple[Path, Path]]
    unpaired: list[Path]


def pair_by_name(source: Path, target: Path) -> Pairing:
    """Pair files at the same place in both folders.

    Names may differ in case, then in their ending (a.de, a.fr), then in a language mark
    (a_de.txt, a_fr.txt). A name that fits two files pairs neither.
    """
    sources, targets = _files(source, target), _files(target, source)
    pairs = []
    for key in (str, _folded, _without_ending, _without_mark):
        target_names = _unique(targets, key)
        for name, path in _unique(sources, key).items():
            if name in target_names:
                pairs.append((source / path, target / target_names[name]))
                sources.remove(path)
                targets.remove(target_names[name])
    unpaired = [source / path for path in sources] + [target / path for path in targets]
    return Pairing(sorted(pairs), sorted(unpaired))


def _files(folder: Path, other: Path) -> set[str]:
    """The visible files below a folder, but for those in the other side's folder."""

    def refuse(error: OSError) -> None:
        raise InputError(f"cannot read {error.filename}: {error.strerror}")

    found = set()
    for place, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [n for n in folders if n[0] != "." and not other.samefile(Path(place, n))]
        found |= {
            Path(place, name).relative_to(folder).as_posix()
            for name in names
            if name[0] != "." and not name.endswith("~") and name.lower() not in _SYSTEM_FILES
        }
    if not found:
        raise InputError(f"{folder} holds no files")
    return found


def _unique(paths: Iterable[str], key: Callable[[str], str]) -> dict[str, str]:
    groups = defaultdict(list)
    for path in paths:
        groups[key(path)].append(path)
    return {name: group[0] for name, group in groups.items() if len(group) == 1}


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()


def _without_ending(path: str) -> str:
    return _ENDING.sub("", _folded(path), count=1)


def _without_mark(path: str) -> str:
    return _LANGUAGE_MARK.sub("", _without_ending(path))
