"""What passes between a document and whatever translates it."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from fidelign.core.content import Block
from fidelign.core.markup import Tags


class Doubt(NamedTuple):
    """A stretch of a draft that a person should check.

    ``label`` is a word or two, such as "85%", "machine" or "no match". A match also has its
    ``score`` and the ``source`` that the memory holds for it.
    """

    start: int
    end: int
    label: str
    score: float | None = None
    source: str = ""


class Draft(NamedTuple):
    """A block's translation. ``doubts`` are in order, and do not overlap.

    Each tag is one of the block's own, with a new ``at``. They are in order, and nest. A tag that
    stands alone comes exactly once, and a pair may come several times or not at all.
    """

    text: str
    tags: Tags = ()
    doubts: tuple[Doubt, ...] = ()


class Slot(NamedTuple):
    """A block to translate. ``context`` tells equal texts apart, as PO's msgctxt does."""

    block: Block
    context: str = ""


class Template(Protocol):
    """A document that can be written again with other text.

    ``slots`` leave out code, and whatever is translated already or is marked as not to be.
    ``languages`` are the source and the target language, each if the file states it. A file
    that ``is_bilingual`` keeps its source text, so a slot with no translation stays empty.
    """

    slots: list[Slot]
    languages: tuple[str | None, str | None]
    is_bilingual: bool

    def fill(self, drafts: Sequence[Draft | None], language: str) -> bytes:
        """The file, with a draft in each slot. A slot with None stays as it is. Call it once."""
