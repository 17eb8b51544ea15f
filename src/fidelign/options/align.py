"""Options of ``align``."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from fidelign.core.errors import OptionError
from fidelign.options.checks import check_choice, check_range
from fidelign.options.convert import CorpusFormat
from fidelign.options.runtime import Device

Format = Literal[CorpusFormat, "beads", "ladder"]
Method = Literal["hybrid", "gale-church", "brown", "kay-roescheisen"]


@dataclass(frozen=True, kw_only=True)
class AlignOptions:
    """Options of ``align``.

    Parameters
    ----------
    lines
        Take each line as one sentence, and keep the line numbers.
    method
        How beads are scored. The default is far more accurate than the three classic methods.
    encoder
        A multilingual model that adds evidence: a folder, or a name on the Hugging Face hub such
        as sentence-transformers/LaBSE.
    dictionary
        Words and their translations, as a table or in hunalign's format.
    anchors
        A bead file, or for folders a folder of them. Its beads are in the result as they stand.
    length_ratio
        For gale-church: target characters for each source character. By default it is measured.
    assume_related
        Align documents even when they do not seem to translate each other.
    device
        Where the encoder runs. With auto, on CUDA when it is present.
    """

    lines: bool = False
    method: Method = "hybrid"
    encoder: str | None = None
    dictionary: Path | None = None
    anchors: Path | None = None
    length_ratio: float | None = None
    assume_related: bool = False
    device: Device = "auto"

    def __post_init__(self) -> None:
        check_choice("method", self.method, Method)
        for name, methods in (
            ("encoder", ["hybrid"]),
            ("dictionary", ["hybrid", "kay-roescheisen"]),
            ("length_ratio", ["gale-church"]),
        ):
            if getattr(self, name) is not None and self.method not in methods:
                raise OptionError(
                    f"{name.replace('_', '-')} needs the method {' or '.join(methods)}"
                )
        check_range("length-ratio", self.length_ratio, 0.01, 100)
        check_choice("device", self.device, Device)


@dataclass(frozen=True, kw_only=True)
class SaveOptions:
    """How an alignment is written.

    Parameters
    ----------
    to
        The format. By default it follows the output's name, and is otherwise tsv.
    min_confidence
        Leave out the pairs below this confidence. A bead file always has every bead.
    keep_untranslated
        Keep the pairs whose two sides are the same prose.
    plot
        Also draw the path, coloured by confidence, in this .png, .svg or .pdf file.
    """

    to: Format | None = None
    min_confidence: float = 0.0
    keep_untranslated: bool = False
    plot: Path | None = None

    def __post_init__(self) -> None:
        check_choice("to", self.to or "tsv", Format)
        check_range("min-confidence", self.min_confidence, 0, 1)
