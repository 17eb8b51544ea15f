"""Which models are trained, how large they are, and which systems are made of them."""

from pathlib import Path
from typing import NamedTuple

from benchmarks.paper.lab import Lab, System, Text, each

DEV, TEST = Text("ted/dev"), Text("ted/test")
Settings = tuple[object, ...]  # λ, and then any options of the reconstructor

NONE, PAPER, LIGHT, WORDS = (0,), (1,), (0.1,), (0.3, "--reconstructor-reads", "words")
TRIALS = {
    "None": NONE,
    "λ 1": PAPER,
    "λ 0.1": LIGHT,
    "λ 1, all a warm-up": (1, "--reconstructor-warmup", 1),
    "λ 1, 512 wide": (1, "--reconstructor-hidden", 512),
    "λ 0.3, reading words": WORDS,
}


class Base(NamedTuple):
    """A translator with no reconstructor, from which the second stages start."""

    name: str
    corpus: str
    network: tuple[object, ...]
    batch: int
    dropout: float
    epochs: float
    further: float  # epochs of a second stage

    @property
    def options(self) -> tuple[object, ...]:
        """Those of every stage."""
        return "--batch-tokens", self.batch, "--dropout", self.dropout, "--agreement", 0


class Plan(NamedTuple):
    """The size of the experiments."""

    jobs: int
    rnn: Base
    transformer: Base
    captions: Base
    trial: float  # epochs
    seeds: int
    step: int  # the widest beam and the news get every so many segments


def _rnn(width: int) -> tuple[object, ...]:
    return "--architecture", "rnnsearch", "--width", width, "--hidden", 2 * width


def _transformer(width: int, layers: int) -> tuple[object, ...]:
    return "--width", width, "--hidden", 3 * width, "--layers", layers


LARGE = Plan(
    jobs=14,
    rnn=Base("rnn", "ted", (*_rnn(256), "--vocabulary", 8000), 12_000, 0.2, 9, 3),
    transformer=Base(
        "transformer", "ted", (*_transformer(256, 4), "--vocabulary", 8000), 12_000, 0.15, 15, 5
    ),
    captions=Base("captions", "multi30k", _rnn(192), 5000, 0.3, 12, 4),
    trial=3,
    seeds=3,
    step=1,
)
SMALL = Plan(
    jobs=2,
    rnn=Base("rnn", "ted", (*_rnn(128), "--vocabulary", 6000), 3000, 0.05, 2, 0.2),
    transformer=Base(
        "transformer", "ted", (*_transformer(128, 3), "--vocabulary", 6000), 2500, 0.03, 2, 0.4
    ),
    captions=Base("captions", "multi30k", _rnn(128), 1500, 0.1, 3, 0.6),
    trial=0.2,
    seeds=1,
    step=5,
)


def first_stage(lab: Lab, base: Base) -> Path:
    options = *base.network, "--epochs", base.epochs, "--reconstruction-weight", 0
    return lab.train(base.name, base.corpus, *options, *base.options)


def second_stage(lab: Lab, base: Base, settings: Settings, seed: int = 0) -> Path:
    """With a weight of 0 it is the baseline, which has as many updates as any other."""
    stages = ("--epochs", 1e-6, "--reconstruction-epochs") if settings[0] else ("--epochs",)
    name = "_".join(str(one).lstrip("-") for one in (base.name, base.further, *settings, seed))
    options = "--init", first_stage(lab, base), "--seed", seed, *stages, base.further
    return lab.train(
        name, base.corpus, *options, *base.options, "--reconstruction-weight", *settings
    )


def trial(lab: Lab, plan: Plan, settings: Settings) -> Path:
    return second_stage(lab, plan.rnn._replace(further=plan.trial), settings)


def chosen(lab: Lab, plan: Plan) -> Settings:
    """The reconstructor whose trial has the best dev BLEU with the tuned reranker."""
    rivals = [settings for settings in TRIALS.values() if settings != NONE]
    bleus = each(lambda own: lab.bleu(System(trial(lab, plan, own), "tuned"), DEV), rivals)
    return rivals[bleus.index(max(bleus))]


def systems(lab: Lab, plan: Plan) -> dict[str, System]:
    """RNNSearch: the paper's baseline, the paper's method and the chosen one."""
    plain, paper, best = each(
        lambda own: second_stage(lab, plan.rnn, own or chosen(lab, plan)), (NONE, PAPER, None)
    )
    return _baselines(plain) | {
        "λ 1, training only": System(paper, "normalised"),
        "λ 1, both phases": System(paper, "paper"),
        "Chosen, training only": System(best, "normalised"),
        "Full system": System(best, "tuned"),
    }


def transformers(lab: Lab, plan: Plan) -> dict[str, System]:
    """With no reconstructor, with one of states, and with one of words."""
    plain, *others = each(
        lambda own: second_stage(lab, plan.transformer, own), (NONE, LIGHT, WORDS)
    )
    found = _baselines(plain)
    for name, model in zip(("States", "Words"), others, strict=True):
        found[f"{name}, training only"] = System(model, "normalised")
        found[f"{name}, the paper's sum"] = System(model, "paper")
        found[f"{name}, tuned reranker"] = System(model, "tuned")
    return found


def phrase_based(lab: Lab) -> System:
    return System(lab.train("phrases", "ted", "--engine", "phrase"), "tuned")


def _baselines(model: Path) -> dict[str, System]:
    return {
        "Baseline, by likelihood": System(model, "likelihood"),
        "Baseline": System(model, "normalised"),
        "Baseline, tuned reranker": System(model, "tuned"),
    }
