"""The documents in folders and web archives."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from fidelign.core.errors import InputError
from fidelign.core.pairs import Leftover
from fidelign.formats.project import is_project
from fidelign.formats.readers.table import format_of, load

_SYSTEM_FILES = ("makefile", "thumbs.db", "desktop.ini", "__macosx")
_SITE_FILES = ("robots.txt", "sitemap.txt", "security.txt")


class Entry(NamedTuple):
    """A document that is not yet read. The first three fields are a ``Profile``'s."""

    name: str
    inner: str
    side: int | None
    format: str
    charset: str | None
    size: int
    load: Callable[[], bytes]


@dataclass
class Collection:
    """Documents in the order of their names, what could not be listed, and a site's redirects."""

    entries: list[Entry] = field(default_factory=list)
    problems: list[Leftover] = field(default_factory=list)
    redirects: dict[str, str] = field(default_factory=dict)


def is_collection(path: Path) -> bool:
    """Whether this is a folder or is named as a web archive."""
    return path.is_dir() or _is_archive(path)


def check_inputs(roots: Sequence[Path]) -> None:
    """Raise unless these are two documents, or one or two collections."""
    for path in roots:
        if not path.exists():
            raise InputError(f"{path} does not exist")
    if len(roots) == 2 and roots[0].samefile(roots[1]):
        raise InputError(f"{roots[0]} is given as both source and target")
    if len(set(map(is_collection, roots))) > 1:
        raise InputError(
            f"give two files or two folders: only one of {roots[0]} and {roots[1]} is a folder"
        )


def collect(roots: Sequence[Path], ignored: Sequence[Path] = ()) -> Collection:
    """One root with both languages, or one for each. Pictures, scripts and the like are left."""
    collection = Collection()
    for number, root in enumerate(roots):
        side, before = number if len(roots) > 1 else None, len(collection.entries)
        if not root.is_dir():
            collection.entries += _pages(root, side, collection)
        for path in _files(root, [*roots, *ignored], collection.problems) if root.is_dir() else ():
            if _is_archive(path):
                try:
                    collection.entries += _pages(path, side, collection)
                except InputError as error:
                    collection.problems.append(Leftover(str(path), "unreadable", str(error)))
            elif (named := format_of(path.name)) is not None:
                inner, size = path.relative_to(root).as_posix(), path.stat().st_size
                entry = Entry(str(path), inner, side, named, None, size, partial(load, path))
                collection.entries.append(entry)
        if len(collection.entries) == before:
            cause = "".join(f": {each.reason}" for each in collection.problems[:1])
            raise InputError(f"{root} holds no documents{cause}")
    collection.entries.sort(key=lambda entry: (entry.side, entry.name))
    return collection


def files_of(root: Path, roots: Sequence[Path]) -> list[Path]:
    """The files that would be read for one of the roots, without opening any."""
    if not root.is_dir():
        return [root]
    found = _files(root, roots, [])
    return [path for path in found if _is_archive(path) or format_of(path.name) is not None]


def _is_archive(path: Path) -> bool:
    return path.name.lower().endswith((".warc", ".warc.gz"))


def _pages(path: Path, side: int | None, collection: Collection) -> list[Entry]:
    from fidelign.formats.warc import list_pages, read_page

    problems: list[str] = []
    entries = [
        Entry(url, url, side, named, charset, 3 * size, partial(read_page, path, offset))
        for url, offset, media_type, charset, size in list_pages(
            path, problems, collection.redirects
        )
        if (named := format_of(url, media_type)) and not url.endswith(_SITE_FILES)
    ]
    collection.problems += [Leftover(str(path), "unreadable", line) for line in problems]
    return entries


def _files(folder: Path, others: Sequence[Path], problems: list[Leftover]) -> Iterator[Path]:
    """The visible files below a folder, but for the others, projects, and what is in them."""

    def note(error: OSError) -> None:
        problems.append(Leftover(str(error.filename), "unreadable", str(error.strerror)))

    taken = {(found.st_dev, found.st_ino) for found in map(Path.stat, filter(Path.exists, others))}

    def is_wanted(path: Path) -> bool:
        name = path.name.lower()
        if name.startswith((".", "~$")) or name.endswith("~") or name in _SYSTEM_FILES:
            return False
        try:
            found = path.stat()
        except OSError as error:  # a link to nothing
            note(error)
            return False
        is_usable = not is_project(path) if path.is_dir() else path.is_file()
        return is_usable and (found.st_dev, found.st_ino) not in taken

    for place, folders, names in os.walk(folder, onerror=note):
        folders[:] = sorted(name for name in folders if is_wanted(Path(place, name)))
        yield from filter(is_wanted, (Path(place, name) for name in sorted(names)))
