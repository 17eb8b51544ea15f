"""What a translation memory answers."""

from typing import Literal, NamedTuple

from fidelign.core.markup import Tags

MatchKind = Literal[
    "in context",
    "exact",
    "formatting",
    "punctuation",
    "numbers",
    "spelling",
    "inflection",
    "fuzzy",
]
Span = tuple[int, int]  # the first character and the end


class Difference(NamedTuple):
    """A stretch of the query, and what the memory's source has there. One may be empty."""

    query: Span
    source: Span


class Provenance(NamedTuple):
    """Where a unit came from. ``date`` is written as in TMX, such as 20240131T120000Z."""

    origin: str
    date: str
    author: str = ""
    context: str = ""
    properties: tuple[tuple[str, str], ...] = ()


class Match(NamedTuple):
    """A unit that is like the query.

    ``target`` and its ``tags`` have the query's numbers, placeholders and formatting where it is
    clear how, and ``stored`` is the translation as the memory holds it. ``misplaced`` means that
    some of the query's formatting found no sure place.
    """

    source: str
    target: str
    score: float
    kind: MatchKind
    differences: tuple[Difference, ...]
    tags: Tags
    stored: str
    misplaced: bool
    provenance: Provenance


class Occurrence(NamedTuple):
    """A unit that holds a phrase. ``translation`` is empty if no word is linked to the phrase."""

    source: str
    target: str
    phrase: Span  # in the source
    translation: tuple[Span, ...]  # in the target
    provenance: Provenance
