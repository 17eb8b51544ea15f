"""Options of ``stats``."""

from dataclasses import dataclass
from pathlib import Path

from fidelign.core.corpus import Languages
from fidelign.options.checks import check_languages, check_range


@dataclass(frozen=True, kw_only=True)
class StatsOptions:
    """What ``stats`` looks at.

    Parameters
    ----------
    against
        The kind of text that the corpus should represent: any document, folder or text.
    top
        How many words or translations each list has at most.
    langs
        The two language codes, such as: de en. They choose the direction in a TMX file.
    threads
        How many threads to use. By default, one for each core.
    """

    against: Path | None = None
    top: int = 10
    langs: Languages | None = None
    threads: int | None = None

    def __post_init__(self) -> None:
        check_range("top", self.top, 1)
        check_range("threads", self.threads, 1)
        check_languages(self.langs)
