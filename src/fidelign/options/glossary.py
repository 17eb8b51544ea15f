"""Options of ``lexicon`` and ``compound``."""

from dataclasses import dataclass
from typing import Literal

from fidelign.core.corpus import Languages
from fidelign.core.errors import OptionError
from fidelign.options.checks import check_languages, check_range

GlossaryFormat = Literal["tsv", "xlsx", "tbx"]


@dataclass(frozen=True, kw_only=True)
class LexiconOptions:
    """What a glossary holds.

    Parameters
    ----------
    top
        The most translations for one term.
    terms
        Keep only so many terms, the most useful ones.
    min_count
        Leave out translations that were found less often.
    no_function_words
        Leave out articles, prepositions and the like. A stoplist implies this.
    """

    top: int = 3
    terms: int | None = None
    min_count: int = 1
    no_function_words: bool = False

    def __post_init__(self) -> None:
        check_range("top", self.top, 1)
        check_range("terms", self.terms, 1)
        check_range("min-count", self.min_count, 1)


@dataclass(frozen=True, kw_only=True)
class CompoundOptions:
    """Which of a compound's translations are given.

    Parameters
    ----------
    best
        Only the most frequent.
    threshold
        All that are at least this share as frequent as the most frequent, from 0 to 1.
    unattested
        Also list the combinations that the corpus lacks, with a count of 0.
    langs
        The language of the compound and that of its translation, such as: fr en. They settle the
        order of the parts, and choose the direction in a dictionary that names its languages.
    """

    best: bool = False
    threshold: float = 0.0
    unattested: bool = False
    langs: Languages | None = None

    def __post_init__(self) -> None:
        check_range("threshold", self.threshold, 0, 1)
        check_languages(self.langs)
        if self.best + (self.threshold > 0) + self.unattested > 1:
            raise OptionError("choose one of best, threshold and unattested")
