"""Options of ``train`` and ``translate``."""

import math
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Literal

from fidelign.core.corpus import Languages
from fidelign.core.errors import OptionError
from fidelign.options.checks import check_choice, check_languages, check_range

Engine = Literal["auto", "neural", "phrase"]
Preset = Literal["auto", "paper"]
Architecture = Literal["auto", "transformer", "rnnsearch"]
Coverage = Literal["none", "neural", "linguistic"]
ContextGate = Literal["none", "source", "target", "both"]
Reads = Literal["states", "words"]
Optimiser = Literal["muon", "adamw", "adadelta"]
Ranking = Literal["tuned", "paper"]
WIDEST_BEAM = 1000
DEFAULT_MINUTES = 20
_OF_ANY_ENGINE = "minutes", "engine", "langs", "seed"


@dataclass(frozen=True, kw_only=True)
class TrainOptions:
    """Options of ``train``. What is not given is chosen from the corpus and the budget.

    Parameters
    ----------
    minutes
        The wall-clock budget of the whole run: 20, unless epochs or the paper's preset set its
        length. A small corpus may need less. The phrase-based engine has no budget unless one is
        given, and then cuts its tuning short.
    epochs
        Passes over the corpus before the reconstructor joins. Unlike minutes, they make a run
        repeatable.
    reconstruction_epochs
        With epochs: the passes with the reconstructor.
    engine
        The kind of translator. With auto, the one that suits the corpus and the budget. With
        phrase, the only other options are minutes, langs and seed.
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
    reconstructor_reads
        The decoder's states, as in the paper, or only the translation's words.
    reconstructor_hidden
        What hidden is for the translator.
    reconstructor_warmup
        The share of the second stage in which only the reconstructor learns.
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
    engine: Engine = "auto"
    preset: Preset = "auto"
    init: Path | None = None
    architecture: Architecture = "auto"
    coverage: Coverage = "none"
    context_gate: ContextGate = "none"
    reconstruction_weight: float | None = None
    reconstructor_reads: Reads | None = None
    reconstructor_hidden: int | None = None
    reconstructor_warmup: float | None = None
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
            check_choice(name.replace("_", "-"), getattr(self, name), choices)
        check_choice("reconstructor-reads", self.reconstructor_reads or "states", Reads)
        check_choice("optimiser", self.optimiser or "muon", Optimiser)
        for name, least, most in (
            ("reconstruction_weight", 0, 100),
            ("reconstructor_hidden", 8, 16384),
            ("reconstructor_warmup", 0, 1),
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
            check_range(name.replace("_", "-"), getattr(self, name), least, most)
        check_languages(self.langs)
        self.check_combination()

    @property
    def is_recurrent(self) -> bool:
        """Whether the options ask for RNNSearch, or for something that only it has."""
        extended = (self.coverage, self.context_gate) != ("none", "none")
        return self.architecture == "rnnsearch" or self.preset == "paper" or extended

    @property
    def neural_only(self) -> list[str]:
        """The options that are set, and that only the neural engine has."""
        own = (each for each in fields(self) if each.name not in _OF_ANY_ENGINE)
        return [each.name for each in own if getattr(self, each.name) != each.default]

    def check_combination(self) -> None:
        if self.engine == "phrase" and self.neural_only:
            name = self.neural_only[0].replace("_", "-")
            raise OptionError(f"{name} is an option of the neural engine, not the phrase-based one")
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
        check_range("beam", self.beam, 1, WIDEST_BEAM)
        check_choice("ranking", self.ranking, Ranking)
        check_range("length-penalty", self.length_penalty, 0, 5)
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
        check_range("n-best", self.n_best, 1, WIDEST_BEAM)
