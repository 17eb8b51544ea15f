"""Each job's options and their defaults, stated once for the command line and the API."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar, get_args

from fidelign.core.corpus import Languages
from fidelign.core.errors import OptionError

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Options = TypeVar("Options", bound="DataclassInstance")
Format = Literal["tsv", "beads", "ladder", "lines", "tmx"]
Method = Literal["hybrid", "gale-church", "brown", "kay-roescheisen"]
Engine = Literal["neural"]
Device = Literal["auto", "cpu", "cuda"]
Precision = Literal["auto", "fp32", "bf16", "int8"]
Preset = Literal["auto", "paper"]
Architecture = Literal["auto", "transformer", "rnnsearch"]
Coverage = Literal["none", "neural", "linguistic"]
ContextGate = Literal["none", "source", "target", "both"]
Optimiser = Literal["muon", "adamw", "adadelta"]
Tokenizer = Literal["13a", "intl", "zh", "char", "none"]
Ranking = Literal["tuned", "paper"]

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
        With auto, bf16 where the hardware has it. Other x86 processors translate in int8.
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
    """Options of ``train``. What is not given is chosen from the corpus and the budget.

    Parameters
    ----------
    minutes
        The wall-clock budget of the whole run: 20, unless epochs or the paper's preset set its
        length. A small corpus may need less.
    epochs
        Passes over the corpus before the reconstructor joins. Unlike minutes, they make a run
        repeatable.
    reconstruction_epochs
        With epochs: the passes with the reconstructor.
    engine
        The kind of translator.
    preset
        With paper, the settings of Tu et al. (2017).
    init
        A model folder to fine-tune. Its vocabularies and its network are kept.
    architecture
        With auto, a Transformer, unless coverage, a context gate or the preset needs RNNSearch.
    coverage
        RNNSearch's record of the attention that each source word has had.
    context_gate
        Which of its inputs RNNSearch's decoder learns to weigh.
    reconstruction_weight
        The paper's lambda: the second stage maximises log P + lambda log R. With 0, the model has
        no reconstructor.
    width
        Of the embeddings, and of a Transformer's states: there, a multiple of 32.
    hidden
        The width of RNNSearch's decoder, or of a Transformer's feed-forward layers.
    layers
        Of a Transformer's encoder, and of its decoder.
    vocabulary
        Pieces for each language.
    batch_tokens
        Pieces a side in each update, over all threads and processes.
    dropout
        One rate for the whole run.
    agreement
        How hard two passes under different dropout are made to agree. With 0 there is one pass.
    optimiser
        For the matrices within the network. With muon, AdamW takes the other weights.
    patience
        Validations without a gain after which a stage ends early.
    restart
        Discard an unfinished run in the output folder, and do not resume it.
    langs
        The two language codes, such as: de en. They choose the direction in a TMX file.
    seed
        Seeds the first weights, the held-out pairs, the batches and dropout.
    """

    minutes: float | None = None
    epochs: float | None = None
    reconstruction_epochs: float | None = None
    engine: Engine = "neural"
    preset: Preset = "auto"
    init: Path | None = None
    architecture: Architecture = "auto"
    coverage: Coverage = "none"
    context_gate: ContextGate = "none"
    reconstruction_weight: float | None = None
    width: int | None = None
    hidden: int | None = None
    layers: int | None = None
    vocabulary: int | None = None
    batch_tokens: int | None = None
    dropout: float | None = None
    agreement: float | None = None
    optimiser: Optimiser | None = None
    patience: int | None = None
    restart: bool = False
    langs: Languages | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        for name in ("minutes", "epochs", "reconstruction_epochs"):
            if (value := getattr(self, name)) is not None and not 0 < value < math.inf:
                raise OptionError(f"{name.replace('_', '-')} must be a number above 0")
        for name, choices in (
            ("engine", Engine),
            ("preset", Preset),
            ("architecture", Architecture),
            ("coverage", Coverage),
            ("context_gate", ContextGate),
        ):
            _check_choice(name.replace("_", "-"), getattr(self, name), choices)
        _check_choice("optimiser", self.optimiser or "muon", Optimiser)
        for name, least, most in (
            ("reconstruction_weight", 0, 100),
            ("width", 8, 4096),
            ("hidden", 8, 16384),
            ("layers", 1, 48),
            ("vocabulary", 10, 250_000),
            ("batch_tokens", 16, 10**6),
            ("dropout", 0, 0.9),
            ("agreement", 0, 100),
            ("patience", 1, math.inf),
            ("seed", 0, 2**32),
        ):
            _check_range(name.replace("_", "-"), getattr(self, name), least, most)
        _check_languages(self.langs)
        self._check_combination()

    @property
    def is_recurrent(self) -> bool:
        """Whether the options ask for RNNSearch, or for something that only it has."""
        extended = (self.coverage, self.context_gate) != ("none", "none")
        return self.architecture == "rnnsearch" or self.preset == "paper" or extended

    def _check_combination(self) -> None:
        if self.is_recurrent and (self.architecture == "transformer" or self.layers):
            raise OptionError(
                "coverage, context gates and the paper's preset are RNNSearch's, and layers "
                "are a Transformer's. Choose one architecture"
            )
        if not self.is_recurrent and (self.width or 0) % 32:
            raise OptionError(f"a Transformer's width must be a multiple of 32, not {self.width}")
        if self.reconstruction_epochs and not (self.epochs or self.preset == "paper"):
            raise OptionError("reconstruction-epochs needs epochs")
        network = ("architecture", "coverage", "context_gate", "width", "hidden", "layers")
        for name in (*network, "vocabulary") if self.init else ():
            if getattr(self, name) != getattr(TrainOptions, name):
                raise OptionError(f"init keeps the model's {name.replace('_', '-')}")


@dataclass(frozen=True, kw_only=True)
class TranslateOptions:
    """Options of ``translate``.

    Parameters
    ----------
    beam
        How many candidates the search keeps for each sentence.
    rerank
        Choose among the candidates with the reconstructor's help. Otherwise, by log P alone.
    ranking
        How to rerank: with the weights that were tuned in training, or by the paper's plain sum,
        log P + lambda log R.
    length_penalty
        log P is divided by the length to this power, except in the paper's sum. With 0, it is not.
    """

    beam: int = 10
    rerank: bool = True
    ranking: Ranking = "tuned"
    length_penalty: float = 1.0

    def __post_init__(self) -> None:
        _check_range("beam", self.beam, 1, WIDEST_BEAM)
        _check_choice("ranking", self.ranking, Ranking)
        _check_range("length-penalty", self.length_penalty, 0, 5)
        if self.ranking == "paper" and not self.rerank:
            raise OptionError("the paper's ranking is a way to rerank, so leave out no-rerank")


@dataclass(frozen=True, kw_only=True)
class DetailOptions:
    """What ``translate`` says about each line, besides its translation.

    Parameters
    ----------
    n_best
        List up to so many candidates, with all their scores. At most the beam.
    explain
        Mark the source words that look dropped, and the output that looks repeated or invented.
    attention
        Give each candidate's attention and inverse attention. The output is then JSON.
    """

    n_best: int | None = None
    explain: bool = False
    attention: bool = False

    def __post_init__(self) -> None:
        _check_range("n-best", self.n_best, 1, WIDEST_BEAM)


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
        _check_choice("tokenize", self.tokenize or "none", Tokenizer)
        if self.model and not self.source:
            raise OptionError("a model can only judge translations against their source")


def gather(kind: type[Options], arguments: Mapping[str, Any]) -> Options:
    """The options of this kind among a function's arguments, in which a path may be a string."""
    given = {each.name: arguments[each.name] for each in fields(kind)}
    paths = (each.name for each in fields(kind) if Path in get_args(each.type))
    return kind(**given | {name: Path(given[name]) for name in paths if given[name] is not None})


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
