"""Options of the ``memory`` commands."""

from dataclasses import dataclass

from fidelign.core.corpus import Languages
from fidelign.options.checks import check_languages, check_range


@dataclass(frozen=True, kw_only=True)
class DirectionOptions:
    """Which way the memory is read.

    Parameters
    ----------
    reverse
        From the memory's target language into its source language.
    langs
        The same, said by the languages, such as: fr en.
    """

    reverse: bool = False
    langs: Languages | None = None

    def __post_init__(self) -> None:
        check_languages(self.langs)


@dataclass(frozen=True, kw_only=True)
class SearchOptions:
    """Options of ``memory search``.

    Parameters
    ----------
    min
        The lowest score to show, from 0 to 100.
    top
        How many matches to show at most.
    plain
        Score by the edit distance over lower-cased words and marks alone, and give translations
        as they are stored.
    """

    min: float = 70
    top: int = 5
    plain: bool = False

    def __post_init__(self) -> None:
        check_range("min", self.min, 0, 100)
        check_range("top", self.top, 1)


@dataclass(frozen=True, kw_only=True)
class ConcordanceOptions:
    """Options of ``memory concordance``.

    Parameters
    ----------
    top
        How many units to show at most.
    """

    top: int = 20

    def __post_init__(self) -> None:
        check_range("top", self.top, 1)


@dataclass(frozen=True, kw_only=True)
class PretranslateOptions:
    """Options of ``memory pretranslate``.

    Parameters
    ----------
    min
        The lowest score of a match that is put in, from 1 to 100.
    """

    min: float = SearchOptions.min

    def __post_init__(self) -> None:
        check_range("min", self.min, 1, 100)
