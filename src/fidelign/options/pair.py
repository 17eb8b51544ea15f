"""Options of ``pair``."""

from dataclasses import dataclass

from fidelign.core.corpus import Languages
from fidelign.options.checks import check_languages, check_range


@dataclass(frozen=True, kw_only=True)
class PairOptions:
    """How documents are paired.

    Parameters
    ----------
    langs
        The two language codes, such as: de fr. They are detected when needed and not given.
    min_structure
        Refuse a pair unless this share of its headings, paragraphs, items and cells comes in the
        same order. Documents with no such structure are not compared.
    """

    langs: Languages | None = None
    min_structure: float = 0.2

    def __post_init__(self) -> None:
        check_languages(self.langs)
        check_range("min-structure", self.min_structure, 0, 1)
