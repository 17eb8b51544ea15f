"""Options of ``filter``."""

from dataclasses import dataclass
from pathlib import Path

from fidelign.core.corpus import Languages
from fidelign.options.checks import check_choice, check_languages, check_range
from fidelign.options.runtime import Device


@dataclass(frozen=True, kw_only=True)
class FilterOptions:
    """Options of ``filter``.

    Parameters
    ----------
    min_score
        Keep the pairs with at least this score, from 0 to 1.
    keep_duplicates
        Keep every copy of a pair, and not only the best.
    encoder
        A multilingual model that adds evidence: a folder, or a name on the Hugging Face hub such
        as sentence-transformers/LaBSE.
    model
        A translator in the same direction, whose adequacy scores add evidence.
    like
        A document in either language. Keep only the pairs that are closest to its domain.
    share
        With like: the share of the good pairs to keep.
    langs
        The two language codes, such as: de en. By default they are detected.
    device
        Where the encoder and the translator run. With auto, on CUDA when it is present.
    """

    min_score: float = 0.5
    keep_duplicates: bool = False
    encoder: str | None = None
    model: Path | None = None
    like: Path | None = None
    share: float = 0.25
    langs: Languages | None = None
    device: Device = "auto"

    def __post_init__(self) -> None:
        check_range("min-score", self.min_score, 0, 1)
        check_range("share", self.share, 0, 1)
        check_languages(self.langs)
        check_choice("device", self.device, Device)
