"""Sentence pairs: what alignment produces and training consumes."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from fidelign.core.markup import Tags

Languages = tuple[str, str]
Attributes = tuple[tuple[str, str], ...]


class SentencePair(NamedTuple):
    """A text and its translation, with the aligner's confidence when it is known."""

    source: str
    target: str
    confidence: float | None = None


class Note(NamedTuple):
    """A comment or, if it has a ``name``, a property such as the client or the subject."""

    text: str
    name: str | None = None
    attributes: Attributes = ()


class Segment(NamedTuple):
    """One side of a unit: plain text, its inline tags, and where it came from.

    ``language`` is set where the file names it. ``attributes`` have TMX's names, such as
    creationdate and changeid. ``spellings`` holds the XML of each tag in the TMX file that it was
    read from, which can say more than a ``Tag``. Whoever changes the tags must drop them.
    """

    text: str
    tags: Tags = ()
    file: str = ""
    place: str = ""
    language: str = ""
    attributes: Attributes = ()
    notes: tuple[Note, ...] = ()
    spellings: tuple[str, ...] = ()


ABSENT = Segment("", language="-")  # stands for the side that a unit lacks


class Unit(NamedTuple):
    """A sentence pair with all that a bilingual file can say about it.

    ``context`` tells equal sources apart, as PO's msgctxt does. ``others`` are its versions in
    further languages, and further versions in these two.
    """

    source: Segment
    target: Segment
    confidence: float | None = None
    context: str = ""
    attributes: Attributes = ()
    notes: tuple[Note, ...] = ()
    others: tuple[Segment, ...] = ()


class Header(NamedTuple):
    """What a TMX file says of itself. ``encodings`` is the XML of its user-defined characters."""

    attributes: Attributes = ()
    notes: tuple[Note, ...] = ()
    encodings: str = ""


@dataclass(frozen=True)
class Corpus:
    """Units, which may be a stream, and their language tags when they are known.

    ``left_out`` counts by reason what the file has and the stream passes over, as it is read.
    """

    units: Iterable[Unit]
    languages: Languages | None = None
    header: Header = field(default_factory=Header)
    left_out: Counter[str] = field(default_factory=Counter)
    plain: Iterable[SentencePair] | None = None  # the same stream, if it holds no more than this

    @classmethod
    def of_pairs(cls, pairs: Iterable[SentencePair], languages: Languages | None = None) -> Self:
        """A corpus of plain text, which makes no units unless they are asked for."""
        units = (Unit(Segment(source), Segment(target), score) for source, target, score in pairs)
        return cls(units, languages, plain=pairs)

    @property
    def pairs(self) -> Iterable[SentencePair]:
        """The units' plain text, without white space around it."""
        if self.plain is not None:
            return self.plain
        return (
            SentencePair(unit.source.text.strip(), unit.target.text.strip(), unit.confidence)
            for unit in self.units
        )
