"""A document as a reader finds it: blocks of text, before they are split into sentences."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from fidelign.core.markup import Tags

Kind = Literal["paragraph", "heading", "item", "cell", "footnote", "code", "cue"]


class Block(NamedTuple):
    """A paragraph or its like. ``place`` says where it starts, such as "line 7" or "page 3".

    A cue's ``times`` are its start and its end, in seconds.
    """

    text: str
    kind: Kind = "paragraph"
    place: str = ""
    tags: Tags = ()
    times: tuple[float, float] | None = None


class Link(NamedTuple):
    """A page's link to what it calls its version in another language.

    ``declared`` means by ``hreflang``. Otherwise the link's text names the language.
    """

    address: str
    language: str
    declared: bool


class Content(NamedTuple):
    """A document's blocks in reading order, the language that it states, and its language links."""

    blocks: list[Block]
    language: str | None = None
    links: Sequence[Link] = ()
