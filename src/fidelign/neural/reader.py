"""What a model knows of its two languages, apart from its network."""

from dataclasses import dataclass

from fidelign.neural.literals import Masker
from fidelign.neural.vocabulary import Vocabulary


@dataclass(frozen=True)
class Reader:
    """Turns text into pieces."""

    source: Vocabulary
    target: Vocabulary
    masker: Masker
    language: str  # of the source
    target_language: str = "und"
    # Nearly every training source was at most so many pieces, and so many sentences.
    longest: int = 0
    most_sentences: int = 1
    length_ratio: float = 1.0  # target pieces for each source piece
