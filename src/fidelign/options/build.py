"""Options of ``build``."""

import math
from dataclasses import dataclass
from typing import Literal

from fidelign.core.corpus import Languages
from fidelign.core.errors import OptionError
from fidelign.options.checks import check_choice, check_languages, check_range
from fidelign.options.filter import FilterOptions

BuildEngine = Literal["auto", "phrase", "neural", "none"]


@dataclass(frozen=True, kw_only=True)
class BuildOptions:
    """Options of ``build``.

    Parameters
    ----------
    langs
        The source and the target language, such as: en fr. By default they are detected.
    engine
        The kind of translator. With auto, the one that suits the corpus and the time. With none,
        the project has a memory and a glossary alone.
    minutes
        The budget for training the translator. By default, that of train.
    lines
        Take each line as one sentence.
    assume_related
        Align documents even when they do not seem to translate each other.
    min_score
        Keep the pairs to which the filter gives at least this score, from 0 to 1.
    threads
        How many cores to use. By default, all.
    """

    langs: Languages | None = None
    engine: BuildEngine = "auto"
    minutes: float | None = None
    lines: bool = False
    assume_related: bool = False
    min_score: float = FilterOptions.min_score
    threads: int | None = None

    def __post_init__(self) -> None:
        check_languages(self.langs)
        check_choice("engine", self.engine, BuildEngine)
        if self.minutes is not None and not 0 < self.minutes < math.inf:
            raise OptionError("minutes must be a number above 0")
        check_range("min-score", self.min_score, 0, 1)
        check_range("threads", self.threads, 1)
