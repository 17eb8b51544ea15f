"""What ``stats`` finds. Words are in lower case, without punctuation; shares are from 0 to 1."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SideStats:
    """One language. ``growth`` has the vocabulary after so many words, in the corpus's order."""

    language: str
    language_shares: dict[str, float]
    characters: int
    words: int
    vocabulary: int
    seen_once: int
    empty: int
    repeated: int  # segments that equal an earlier one
    growth: list[tuple[int, int]]


@dataclass(frozen=True)
class Ratios:
    """The target's characters over the source's. ``histogram`` has each bin's middle and count."""

    median: float
    low: float  # 5 % are below this, and 5 % above the next
    high: float
    extreme: int  # pairs at over twice the median, or under half of it
    histogram: list[tuple[float, int]]


@dataclass(frozen=True)
class Noise:
    """The share of a ``sample`` that the filter would reject, duplicates aside, and by reason."""

    share: float
    sample: int
    reasons: dict[str, float]


@dataclass(frozen=True)
class Keyword:
    """A word's count on each side, and Dunning's log-likelihood ratio G² for the difference."""

    word: str
    in_corpus: int
    in_text: int
    log_likelihood: float


@dataclass(frozen=True)
class Comparison:
    """How well one ``side`` of the corpus, 0 or 1, represents a text.

    The perplexities are of known words, under a model of ``model_segments`` of the corpus: on the
    text, and on segments that were held out of the model, if the corpus has enough.
    """

    name: str
    side: int
    language: str
    sentences: int
    words: int
    vocabulary: int
    unknown_words: int
    unknown_vocabulary: int
    commonest_unknown: dict[str, int]
    perplexity: float
    own_perplexity: float | None
    model_segments: int
    over_represented: list[Keyword]
    under_represented: list[Keyword]


@dataclass(frozen=True)
class Peculiarity:
    """A word's commonest translation, which has this ``share`` of its ``count`` in the sample."""

    word: str
    translation: str
    share: float
    count: int
    otherwise: str | None  # its commonest other translation
    reason: str
    example: tuple[str, str]


@dataclass(frozen=True)
class Findings:
    """``segments`` are pairs, or the lines or sentences of a text in one language.

    Languages, noise, perplexity and translations come from a ``sample`` of so many of them.
    """

    name: str
    segments: int
    sample: int
    duplicates: int
    near_duplicates: int  # further ones, but for case, spaces, punctuation and digits
    sides: list[SideStats]
    length_ratios: Ratios | None
    noise: Noise | None
    against: Comparison | None
    peculiar_translations: list[Peculiarity]
