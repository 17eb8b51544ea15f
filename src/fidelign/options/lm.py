"""Options of ``lm train``."""

from dataclasses import dataclass
from typing import Literal

from fidelign.options.checks import check_choice, check_range

Smoothing = Literal["kneser-ney", "none"]


@dataclass(frozen=True, kw_only=True)
class LmOptions:
    """How a language model is learnt. The model remembers, and reads other text in the same way.

    Parameters
    ----------
    order
        How many words the longest n-grams have, from 1 to 6.
    smoothing
        With none, probabilities are ratios of counts, and what was never seen is impossible.
    tokenize
        Cut raw text into words and punctuation marks. By default, tokens are what lies between
        white space.
    lowercase
        Ignore case.
    """

    order: int = 4
    smoothing: Smoothing = "kneser-ney"
    tokenize: bool = False
    lowercase: bool = False

    def __post_init__(self) -> None:
        check_range("order", self.order, 1, 6)
        check_choice("smoothing", self.smoothing, Smoothing)
