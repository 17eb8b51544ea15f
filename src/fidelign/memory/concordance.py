"""The units that hold a phrase, and what translates it in each."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fidelign.core.corpus import Unit
from fidelign.core.errors import InputError
from fidelign.core.matches import Provenance, Span
from fidelign.memory.search import LONGEST, Searcher
from fidelign.memory.words import WORD, fold, word_keys


class Hit(NamedTuple):
    """A unit, and where its source has the phrase."""

    unit: Unit
    span: Span
    provenance: Provenance


def find_phrase(searcher: Searcher, phrase: str) -> Iterator[Hit]:
    """Whole words in their order, whatever their case and accents and the spaces between them.

    The latest unit comes first, and units that say the same come once.
    """
    parts = WORD.split(phrase.strip()) if len(phrase) <= LONGEST else []
    if len(parts) < 2 or not (keys := word_keys(phrase)):
        raise InputError(f"a phrase needs a word or a number, and at most {LONGEST:,} characters")
    wanted, seen = list(map(_compared, parts)), set()
    for row in searcher.rows(searcher.index.holding(keys)[::-1].tolist()):
        text = (row.source, row.target)[searcher.side]
        if keys in word_keys(text) and row[2:4] not in seen and (span := _place(wanted, text)):
            seen.add(row[2:4])
            unit = searcher.unit(row)
            yield Hit(unit, span, searcher.provenance(row, unit))


def _place(wanted: Sequence[str], text: str) -> Span | None:
    parts = WORD.split(text)
    given, size = list(map(_compared, parts)), len(wanted) - 2
    for first in range(1, len(parts) - size, 2):
        if given[first] == wanted[1] and given[first : first + size] == wanted[1:-1]:
            before, after = given[first - 1], given[first + size]
            if before.endswith(wanted[0]) and after.startswith(wanted[-1]):
                start = len("".join(parts[:first]))
                return start, start + len("".join(parts[first : first + size]))
    return None


def _compared(part: str) -> str:
    """Numbers and placeholders stand for themselves here."""
    if WORD.fullmatch(part) and re.match(r"[_&~]?[^\W\d]", part):
        return fold(part)
    return "".join(part.split()).replace("’", "'")
