"""Sentence pairs: what alignment produces and training consumes."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from fidelign.core.markup import Tags

Languages = tuple[str, str]


class SentencePair(NamedTuple):
    """A text and its translation, with the aligner's confidence when it is known."""

    source: str
    target: str
    confidence: float | None = None


@dataclass(frozen=True)
class Corpus:
    """Sentence pairs, which may be a stream, and their language tags when they are known."""

    pairs: Iterable[SentencePair]
    languages: Languages | None = None


class Segment(NamedTuple):
    """One side of a unit: plain text, its inline tags, and where it came from."""

    text: str
    tags: Tags = ()
    file: str = ""
    place: str = ""


class Unit(NamedTuple):
    """A sentence pair with all that a bilingual file can say about it."""

    source: Segment
    target: Segment
    confidence: float | None = None
