"""Each job's options and their defaults, stated once for the command line and the API."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from fidelign.core.corpus import Languages
from fidelign.core.errors import OptionError

Format = Literal["tsv", "beads", "ladder", "lines", "tmx"]
Method = Literal["hybrid", "gale-church", "brown", "kay-roescheisen"]
Engine = Literal["neural"]
Device = Literal["auto", "cpu", "cuda"]
Precision = Literal["auto", "fp32", "bf16"]

WIDEST_BEAM = 1000
_LANGUAGE_TAG = re.compile(r"[A-Za-z]{2,3}(?:-[A-Za-z0-9]{1,8})*")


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
    langs
        The two language codes, such as: de fr. They are detected when needed and not given.
    device
        Where the encoder runs. With auto, on CUDA when it is present.
    threads
        How many threads to use. By default, one for each core.
    """

    lines: bool = False
    method: Method = "hybrid"
    encoder: str | None = None
    dictionary: Path | None = None
    anchors: Path | None = None
    length_ratio: float | None = None
    assume_related: bool = False
    langs: Languages | None = None
    device: Device = "auto"
    threads: int | None = None

    def __post_init__(self) -> None:
        _check_choice("method", self.method, Method)
        for name, methods in (
            ("encoder", ["hybrid"]),
            ("dictionary", ["hybrid", "kay-roescheisen"]),
            ("length_ratio", ["gale-church"]),
        ):
            if getattr(self, name) is not None and self.method not in methods:
                raise OptionError(
                    f"{name.replace('_', '-')} needs the method {' or '.join(methods)}"
                )
        _check_range("length-ratio", self.length_ratio, 0.01, 100)
        _check_choice("device", self.device, Device)
        _check_languages(self.langs)
        _check_range("threads", self.threads, 1)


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
        _check_choice("to", self.to or "tsv", Format)
        _check_range("min-confidence", self.min_confidence, 0, 1)


@dataclass(frozen=True, kw_only=True)
class RuntimeOptions:
    """Where a neural model runs.

    Parameters
    ----------
    device
        With auto, CUDA when it is present.
    precision
        With auto, training and translation use bf16 where the hardware has it.
    threads
        How many threads to use. By default, one for each core.
    """

    device: Device = "auto"
    precision: Precision = "auto"
    threads: int | None = None

    def __post_init__(self) -> None:
        _check_choice("device", self.device, Device)
        _check_choice("precision", self.precision, Precision)
        _check_range("threads", self.threads, 1)


@dataclass(frozen=True, kw_only=True)
class TrainOptions:
    """Options of ``train``.

    Parameters
    ----------
    minutes
        The wall-clock budget of the whole run. A small corpus may need less.
    engine
        The kind of translator.
    reconstruction_weight
        The paper's lambda: the second stage maximises log P + lambda log R.
    langs
        The two language codes, such as: de en. They choose the direction in a TMX file.
    seed
        Seeds the first weights, the held-out pairs, the batches and dropout.
    """

    minutes: float = 20.0
    engine: Engine = "neural"
    reconstruction_weight: float = 0.1
    langs: Languages | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        for name in ("minutes", "reconstruction_weight"):
            if not 0 < getattr(self, name) < math.inf:
                raise OptionError(f"{name.replace('_', '-')} must be a number above 0")
        _check_choice("engine", self.engine, Engine)
        _check_languages(self.langs)
        _check_range("seed", self.seed, 0, 2**32)


@dataclass(frozen=True, kw_only=True)
class TranslateOptions:
    """Options of ``translate``.

    Parameters
    ----------
    beam
        How many candidates the search keeps for each sentence.
    rerank
        Choose among the candidates with the reconstructor's help. Otherwise, by log P per piece.
    """

    beam: int = 10
    rerank: bool = True

    def __post_init__(self) -> None:
        _check_range("beam", self.beam, 1, WIDEST_BEAM)


@dataclass(frozen=True, kw_only=True)
class EvaluateOptions:
    """Options of ``evaluate``.

    Parameters
    ----------
    lowercase
        Ignore case in BLEU and chrF.
    coarse
        For gold beads larger than sentences, such as verses: first join the beads inside each.
    """

    lowercase: bool = False
    coarse: bool = False


def _check_choice(name: str, value: str, choices: object) -> None:
    if value not in get_args(choices):
        raise OptionError(f"{name} must be one of {', '.join(get_args(choices))}, not {value!r}")


def _check_range(name: str, value: float | None, least: float, most: float = math.inf) -> None:
    if value is not None and not least <= value <= most:
        allowed = f"at least {least}" if most == math.inf else f"from {least} to {most}"
        raise OptionError(f"{name} must be {allowed}, not {value}")


def _check_languages(languages: Languages | None) -> None:
    if languages is None:
        return
    if len(languages) != 2 or not all(_LANGUAGE_TAG.fullmatch(tag) for tag in languages):
        raise OptionError(f"langs must be two codes such as de or pt-BR, not {languages}")
