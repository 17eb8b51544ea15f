"""Candidates from names: paths or addresses that differ only in their language marks."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from urllib.parse import unquote

from fidelign.text.codes import without_marks

_ENDING = re.compile(r"(?:\.[^./]*)?(?:\.gz)?$")
_SEPARATORS = re.compile(r"[\W_]+")
_INDEX = re.compile(r"(?:^| )(?:index|default)$")


def pair_by_name(
    sources: Mapping[int, str], targets: Mapping[int, str]
) -> Iterator[tuple[int, int]]:
    """Pairs of the keys.

    Names may differ in case, then in language marks, then in their ending, and last in their
    folders. A name that fits two files pairs neither.
    """
    sources, targets = dict(sources), dict(targets)
    for key in (str, _folded, _without_ending, _without_mark, bare, _bare_file):
        named = _unique(targets, key)
        for name, source in _unique(sources, key).items():
            if name in named:
                yield source, named[name]
                del sources[source], targets[named[name]]


def _unique(names: Mapping[int, str], key: Callable[[str], str]) -> dict[str, int]:
    groups = defaultdict(list)
    for number, name in names.items():
        groups[key(name)].append(number)
    return {name: group[0] for name, group in groups.items() if len(group) == 1}


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", unquote(name)).lower()


def _without_ending(name: str) -> str:
    return _ENDING.sub("", _folded(name), count=1)


def _without_mark(name: str) -> str:
    name = re.sub(r"^https?://(?:www\.)?", "", _folded(name))
    return _SEPARATORS.sub(" ", without_marks(name)).strip()


def bare(name: str) -> str:
    """What is left of a name without its language marks and its ending."""
    unmarked = re.sub(r"\.+", ".", without_marks(_folded(name))).rstrip(".")
    return _INDEX.sub("", _without_mark(_without_ending(unmarked)))


def _bare_file(name: str) -> str:
    return bare(name.rstrip("/").rpartition("/")[2]) or bare(name)
