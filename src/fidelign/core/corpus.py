"""Sentence pairs: what alignment produces and training consumes."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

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
