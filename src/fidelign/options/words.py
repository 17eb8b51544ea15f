"""Options of ``words``."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from fidelign.core.corpus import Languages
from fidelign.core.errors import OptionError
from fidelign.options.checks import check_choice, check_languages, check_range
from fidelign.options.runtime import Device

WordMethod = Literal["hmm", "mutual-information", "position", "distances"]
Direction = Literal["both", "forward", "reverse", "intersection", "union", "grow-diag-final-and"]


@dataclass(frozen=True, kw_only=True)
class LinkOptions:
    """How words are linked.

    Parameters
    ----------
    tokenized
        The text is already cut into tokens, with spaces between them.
    method
        The default is far more accurate than the three classic methods.
    threshold
        For mutual-information: the least that counts, in bits.
    stoplist
        A file of function words in either language, in place of the built-in ones.
    confirm
        A third corpus, in one file. What it contradicts is left out.
    model
        A word model that was saved earlier, to use in place of learning one.
    encoder
        A multilingual model that adds evidence: a folder, or a name on the Hugging Face hub such
        as sentence-transformers/LaBSE.
    seed
        The same seed gives the same result, on any number of threads.
    langs
        The two language codes, such as: de en. They choose the direction in a TMX file.
    device
        Where the encoder runs. With auto, on CUDA when it is present.
    threads
        How many threads to use. By default, one for each core.
    """

    tokenized: bool = False
    method: WordMethod = "hmm"
    threshold: float = 1.0
    stoplist: Path | None = None
    confirm: Path | None = None
    model: Path | None = None
    encoder: str | None = None
    seed: int = 0
    langs: Languages | None = None
    device: Device = "auto"
    threads: int | None = None

    def __post_init__(self) -> None:
        check_choice("method", self.method, WordMethod)
        check_choice("device", self.device, Device)
        check_range("threshold", self.threshold, -100, 100)
        check_range("seed", self.seed, 0)
        check_range("threads", self.threads, 1)
        check_languages(self.langs)
        if self.method != "hmm" and (self.model or self.encoder):
            raise OptionError("a model or an encoder needs the method hmm")

    def inputs(self) -> list[Path]:
        """The files that these options name."""
        return [path for path in (self.stoplist, self.confirm, self.model) if path]


@dataclass(frozen=True, kw_only=True)
class WordsOptions:
    """What ``words`` gives.

    Parameters
    ----------
    direction
        With both, the two directions' chances are weighed together, which is most accurate. With
        forward, each target word has one link at most; with reverse, each source word. The rest
        combine those two.
    save_model
        Also keep what was learnt in this file.
    plot
        Also draw one pair's links in this .png, .svg or .pdf file.
    plot_line
        Which pair to draw, from 1.
    """

    direction: Direction = "both"
    save_model: Path | None = None
    plot: Path | None = None
    plot_line: int = 1

    def __post_init__(self) -> None:
        check_choice("direction", self.direction, Direction)
        check_range("plot-line", self.plot_line, 1)
