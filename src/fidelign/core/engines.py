"""What the hybrid translator asks of an engine, whether neural or phrase-based."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from fidelign.core.matches import Span


class Fixed(NamedTuple):
    """A stretch of a source, and the very text that must translate it."""

    span: Span
    target: str


class Request(NamedTuple):
    """A segment. The ``fixed`` stretches are in order and do not overlap.

    With ``walls``, nothing moves across a fixed stretch: what lies between two is translated
    between their targets. Only the phrase engine can do that.
    """

    text: str
    fixed: tuple[Fixed, ...] = ()
    walls: bool = False


class Rendering(NamedTuple):
    """A translation, and the stretches of source and translation that answer each other.

    ``confidence`` is from 0 to 1: the chrF that may be expected against a translator's version.
    """

    text: str
    links: Sequence[tuple[Span, Span]]
    confidence: float


class Engine(Protocol):
    """A loaded model."""

    def render(self, requests: Sequence[Request]) -> list[Rendering]:
        """The best translation of each."""

    def alternatives(self, texts: Sequence[str], most: int) -> list[list[tuple[str, float]]]:
        """Up to so many translations of each, with their scores, best first."""
