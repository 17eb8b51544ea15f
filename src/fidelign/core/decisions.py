"""What a reviewer has decided. It is tied to the text, so that it outlasts a new alignment."""

from typing import NamedTuple


class Place(NamedTuple):
    """A segment by its text. If the text ``repeats``, checksums of its neighbours tell which."""

    text: str
    before: int
    after: int
    number: int
    repeats: bool


class Anchor(NamedTuple):
    """Segments that translate each other, as they read after any edits. One side may be empty."""

    source: tuple[Place, ...]
    target: tuple[Place, ...]


class Edit(NamedTuple):
    """A segment of the document, and the one or more that take its place."""

    side: int
    place: Place
    parts: tuple[str, ...]


Decision = Anchor | Edit
