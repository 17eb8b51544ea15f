"""Options of ``evaluate``."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from fidelign.core.errors import OptionError
from fidelign.options.checks import check_choice

Tokenizer = Literal["13a", "intl", "zh", "char", "none"]


@dataclass(frozen=True, kw_only=True)
class EvaluateOptions:
    """Options of ``evaluate``.

    Parameters
    ----------
    lowercase
        Ignore case in BLEU and chrF.
    tokenize
        One of sacrebleu's tokenisers, or none for text that is tokenised already. By default it
        suits the reference's script.
    baseline
        Another system's translations, to compare with by the sign test.
    n_best
        The hypothesis is a list from translate --n-best. Also give its oracle BLEU.
    source
        The text that was translated. Also give BLEU by its length.
    model
        With source: a model that judges how much is under-translated and over-translated.
    ratings
        Human ratings, a row for each row of the hypothesis, which then holds scores. Give the
        correlation of each column with each.
    plot
        Also draw the analyses in this .png, .svg or .pdf file.
    coarse
        For gold beads larger than sentences, such as verses: first join the beads inside each.
    """

    lowercase: bool = False
    tokenize: Tokenizer | None = None
    baseline: Path | None = None
    n_best: bool = False
    source: Path | None = None
    model: Path | None = None
    ratings: Path | None = None
    plot: Path | None = None
    coarse: bool = False

    def __post_init__(self) -> None:
        check_choice("tokenize", self.tokenize or "none", Tokenizer)
        if self.model and not self.source:
            raise OptionError("a model can only judge translations against their source")
