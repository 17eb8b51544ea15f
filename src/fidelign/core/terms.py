"""What glossaries and the translations of compounds are made of."""

from typing import NamedTuple


class GlossaryEntry(NamedTuple):
    """A term, one of its translations, how often that was found, and a place where it was."""

    source: str
    target: str
    score: float
    frequency: int
    source_example: str
    target_example: str


class Attested(NamedTuple):
    """A possible translation of a compound, and how often a corpus has it."""

    translation: str
    frequency: int
