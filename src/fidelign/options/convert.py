"""Options of ``convert``."""

from dataclasses import dataclass
from typing import Literal

from fidelign.core.corpus import Languages
from fidelign.options.checks import check_choice, check_languages

CorpusFormat = Literal["tsv", "csv", "lines", "jsonl", "xlsx", "tmx", "xliff", "xliff2", "po"]


@dataclass(frozen=True, kw_only=True)
class ConvertOptions:
    """Options of ``convert``.

    Parameters
    ----------
    to
        The format. By default it follows the output's name, and is otherwise tsv. xliff is
        version 1.2, and xliff2 is 2.0.
    langs
        The source and target language, such as: de fr. They choose among a file's languages, and
        are detected when needed and not known.
    """

    to: CorpusFormat | None = None
    langs: Languages | None = None

    def __post_init__(self) -> None:
        check_choice("to", self.to or "tsv", CorpusFormat)
        check_languages(self.langs)
