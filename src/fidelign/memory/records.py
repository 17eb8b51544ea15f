"""A unit as a row of the memory's file, and back."""

import json
from hashlib import blake2b
from typing import Any, NamedTuple
from zlib import crc32

from fidelign.core.corpus import Attributes, Header, Note, Segment, Unit
from fidelign.core.markup import Tag
from fidelign.core.matches import Provenance

_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode
_BARE_SEGMENT, _BARE_UNIT = Segment("")[1:], Unit(Segment(""), Segment(""))[2:]


class Row(NamedTuple):
    """See the table ``units``."""

    id: int
    digest: int
    source: str
    target: str
    before: int
    origin: int
    rest: str | None

    def unit(self) -> Unit:
        """With all that it was given."""
        if self.rest is None:
            return Unit(Segment(self.source), Segment(self.target))
        source, target, confidence, context, attributes, notes, others = json.loads(self.rest)
        return Unit(
            _segment(self.source, *source),
            _segment(self.target, *target),
            confidence,
            context,
            _attributes(attributes),
            _notes(notes),
            tuple(_segment(*each) for each in others),
        )


def digest(text: str) -> int:
    """64 bits that stand for a text."""
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)


def check(text: str) -> int:
    """A quicker digest, of 32 bits. It tells one neighbour of a unit from another."""
    return crc32(text.encode(errors="replace"))


def rest_of(unit: Unit, languages: tuple[str, str]) -> str | None:
    """All but the two texts. A segment's language is left out if it is the memory's."""
    source, target = _details(unit[0], languages[0]), _details(unit[1], languages[1])
    if not (source or target) and unit[2:] == _BARE_UNIT:
        return None
    return _encode((source, target, *unit[2:]))


def _details(segment: Segment, language: str) -> tuple[object, ...]:
    details: tuple[object, ...] = segment[1:]
    if segment.language == language:
        details = (*details[:3], "", *details[4:])
    return () if details == _BARE_SEGMENT else details


def provenance(unit: Unit, origin: str, added: str) -> Provenance:
    """A unit's own file, date and author, and failing those the import's."""
    said = dict(unit.source.attributes + unit.attributes + unit.target.attributes)
    notes = unit.notes + unit.source.notes + unit.target.notes
    return Provenance(
        unit.source.file or origin,
        said.get("changedate") or said.get("creationdate") or added,
        said.get("changeid") or said.get("creationid") or "",
        unit.context,
        tuple((note.name or "note", note.text) for note in notes),
    )


def header_text(header: Header) -> str:
    """For the table ``origins``."""
    return _encode(header)


def read_header(text: str) -> Header:
    """Undo ``header_text``."""
    attributes, notes, encodings = json.loads(text)
    return Header(_attributes(attributes), _notes(notes), encodings)


def _segment(text: str, *details: Any) -> Segment:
    if not details:
        return Segment(text)
    tags, file, place, language, attributes, notes, spellings = details
    where = file, place, language, _attributes(attributes), _notes(notes)
    return Segment(text, tuple(map(Tag._make, tags)), *where, tuple(spellings))


def _attributes(given: list[list[str]]) -> Attributes:
    return tuple((name, value) for name, value in given)


def _notes(given: list[Any]) -> tuple[Note, ...]:
    return tuple(Note(text, name, _attributes(attributes)) for text, name, attributes in given)
