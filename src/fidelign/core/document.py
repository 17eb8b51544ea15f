"""A document as alignment sees it: segments in order."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Document:
    """Segments, usually sentences. Their places in the list are the numbers that beads use.

    A blank segment stands for a blank line. ``paragraph_ends`` holds the number of each segment
    that ends a paragraph.
    """

    name: str
    segments: list[str]
    paragraph_ends: frozenset[int] = frozenset()
    language: str | None = None
