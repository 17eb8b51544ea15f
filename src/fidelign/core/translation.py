"""What a translator says about a line, or about a given pair."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Origin = Literal["memory", "repaired", "engine", "copied", "untranslated"]


@dataclass(frozen=True)
class Mark:
    """One word or a few, and their place in the line."""

    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Marks:
    """Source words that look dropped, and output that looks repeated or invented."""

    dropped: list[Mark] = field(default_factory=list)
    repeated: list[Mark] = field(default_factory=list)
    invented: list[Mark] = field(default_factory=list)


@dataclass(frozen=True)
class Attention:
    """For one sentence. Each side ends with an end mark, and each row of weights sums to 1."""

    source_pieces: list[str]
    target_pieces: list[str]
    weights: list[list[float]]  # for each target piece, over the source
    inverse_weights: list[list[float]] | None  # the reconstructor's: for each source piece


@dataclass(frozen=True)
class Candidate:
    """One translation of a line. Where a line was split, each number is the sum of its parts'."""

    text: str
    score: float  # what it was ranked by
    log_p: float | None  # None from the hybrid translator, whose score is its confidence
    log_r: float | None = None  # like the features, only in an n-best list
    features: dict[str, float] | None = None  # the reranker's
    attention: list[Attention] | None = None
    marks: Marks | None = None


@dataclass(frozen=True)
class Rendered:
    """A segment, where its translation came from, and the score of the match that was used.

    ``confidence`` is the chrF, from 0 to 1, that may be expected against a translator's version.
    """

    source: str
    text: str
    origin: Origin
    confidence: float
    match: float | None


@dataclass(frozen=True)
class Translation:
    """A line and its candidates, best first. The hybrid translator also gives its ``segments``."""

    source: str
    candidates: list[Candidate]
    segments: list[Rendered] = field(default_factory=list)

    @property
    def weakest(self) -> Rendered | None:
        """The segment that is least to be trusted."""
        return min(
            self.segments, key=lambda each: (each.confidence, each.origin != "engine"), default=None
        )

    @property
    def text(self) -> str:
        """The best candidate's."""
        return self.candidates[0].text


class PairScore(NamedTuple):
    """How well a target translates its source. Logarithms are natural, and higher is better."""

    adequacy: float
    log_p: float
    log_r: float | None  # None if the model has no reconstructor
    marks: Marks | None = None
