"""The paper's tables and figures, and the trials that choose the reconstructor's settings."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.measure import FIDELIGN, measure
from benchmarks.paper import adequacy
from benchmarks.paper.runs import RANKINGS, Base, Lab, Text, record, table
from fidelign.core.report import Validation
from fidelign.plots.analyses import Bars, plot_bars, plot_curves

_RNN = "--architecture", "rnnsearch", "--width", 128, "--hidden", 256
RNN = Base("rnn", "ted", 3000, (*_RNN, "--vocabulary", 6000, "--epochs", 5))
_TRANSFORMER = "--width", 128, "--hidden", 256, "--layers", 3, "--vocabulary", 6000
TRANSFORMER = Base("transformer", "ted", 3000, (*_TRANSFORMER, "--epochs", 4))
TRIAL, SECOND = 0.3, 1.2  # epochs of the second stage

DEV, SOME_DEV, FEW_DEV = Text("ted/dev"), Text("ted/dev", step=4), Text("ted/dev", step=20)
TEST, CAPTIONS = Text("ted/test"), Text("multi30k/test_2016_flickr", "de")
NEWS = Text("news/newstest2017", step=5), Text("news/newstest2020", step=5)

# Each differs from the first in one way.
TRIALS = {
    "λ 0.3": (0.3,),
    "λ 1": (1,),
    "λ 0.1": (0.1,),
    "λ 0.3, half of it a warm-up": (0.3, "--reconstructor-warmup", 0.5),
    "λ 0.3, three times as wide": (0.3, "--reconstructor-hidden", 384),
    "λ 0.3, reading the words": (0.3, "--reconstructor-reads", "words"),
}
_EXTENSIONS = {
    "RNNSearch": (),
    "with coverage": ("--coverage", "neural"),
    "with context gates": ("--context-gate", "both"),
    "with both": ("--coverage", "neural", "--context-gate", "both"),
}


class System(NamedTuple):
    model: Path
    ranking: str


def sections(lab: Lab) -> Iterator[str]:
    """The trials come first, and are judged on the dev set alone."""
    section, settings = _trials(lab)
    yield section
    baseline, paper = lab.continued(RNN, SECOND, 0), lab.continued(RNN, SECOND, 1)
    chosen = lab.continued(RNN, SECOND, *settings)
    systems = {
        "RNNSearch, by likelihood": System(baseline, "likelihood"),
        "RNNSearch": System(baseline, "normalised"),
        "λ 1, in training only": System(paper, "normalised"),
        "λ 1, in both phases": System(paper, "reconstruction"),
        "Chosen, in training only": System(chosen, "normalised"),
        "Chosen, with the tuned reranker": System(chosen, "tuned"),
    }
    yield _beams(lab, systems)
    phrases = lab.train("phrases", "ted", "--engine", "phrase")
    yield _main(
        lab, "Tables 4 and 5", {"Phrase-based": System(phrases, "tuned")} | systems, "RNNSearch"
    )
    plain, with_it = (
        lab.continued(TRANSFORMER, SECOND, 0),
        lab.continued(TRANSFORMER, SECOND, *settings),
    )
    transformers = {
        "Transformer": System(plain, "normalised"),
        "With the tuned reranker, and no reconstructor": System(plain, "tuned"),
        "With a reconstructor in training only": System(with_it, "normalised"),
        "With a reconstructor and the tuned reranker": System(with_it, "tuned"),
    }
    yield _main(lab, "A Transformer", transformers, "Transformer")
    yield _errors(lab, systems, plain)
    yield from adequacy.sections(lab, {"λ 1": paper, "chosen": chosen, "Transformer": with_it})
    yield _extensions(lab, settings)
    _figures(lab, systems, paper)
    yield _speed(lab, systems)


def _trials(lab: Lab) -> tuple[str, tuple[object, ...]]:
    """The best is the one whose best ranking has the highest BLEU."""
    models = {
        name: lab.continued(RNN, TRIAL, *own) for name, own in ({"None": (0,)} | TRIALS).items()
    }
    scores = {
        name: [lab.bleu(model, DEV, 10, each) for each in RANKINGS]
        for name, model in models.items()
    }
    rows = [
        [
            name,
            *scores[name],
            (last := record(model)["curve"][-1])["perplexity"],
            last["reconstruction_perplexity"] or "",
        ]
        for name, model in models.items()
    ]
    head = "Reconstructor", *RANKINGS, "Perplexity", "Of the reconstruction"
    return table("Trials: dev BLEU at beam 10", head, rows), TRIALS[
        max(TRIALS, key=lambda name: max(scores[name]))
    ]


def _beams(lab: Lab, systems: dict[str, System]) -> str:
    rows = []
    for text, beams in (SOME_DEV, (10, 100)), (FEW_DEV, (10, 100, 1000)):
        wanted = lab.side(text, "en")
        for beam in beams:
            outputs = [lab.translate(model, text, beam, own) for model, own in systems.values()]
            cells = [
                f"{lab.scores(path, text).bleu.score:.2f} ({_length(path):.1f})" for path in outputs
            ]
            rows.append([f"{len(_lines(wanted))} ({_length(wanted):.1f})", beam, *cells])
    return table(
        "Tables 1 and 3: dev BLEU (and words a segment)", ["Segments", "Beam", *systems], rows
    )


def _main(lab: Lab, title: str, systems: dict[str, System], baseline: str) -> str:
    """The sign test is against the baseline at beam 10."""
    rows, other = [], lab.translate(systems[baseline].model, TEST, 10, "normalised")
    for name, (model, ranking) in systems.items():
        for beam in (10, 100):
            oracle: object = ""
            if name == baseline or ranking == "reconstruction" or name == "Phrase-based":
                lists = lab.translate(model, TEST, beam, ranking, lists=True)
                oracle = lab.scores(lists, TEST, n_best=True).oracle_bleu
            found = lab.scores(lab.translate(model, TEST, beam, ranking), TEST, baseline=other)
            test = found.sign_test
            news = [lab.bleu(model, text, beam, ranking) if beam == 10 else "" for text in NEWS]
            signs = f"{test.better}:{test.worse}, p {test.p:.2g}"
            rows.append([name, beam, found.bleu.score, signs, oracle, *news])
    head = "System", "Beam", "TED test", "Sign test", "Oracle", "News 2017", "News 2020"
    return table(title, head, rows)


def _errors(lab: Lab, systems: dict[str, System], judge: Path) -> str:
    """The judge is a Transformer that none of the systems comes from."""
    rows, source = [], lab.side(TEST, "zh")
    for name, (model, ranking) in systems.items():
        found = lab.scores(
            lab.translate(model, TEST, 10, ranking), TEST, source=source, model=judge
        )
        rows.append((name, found.error_rates["hypothesis"]))
    rows.append(("The reference", found.error_rates["reference"]))
    shares = [
        [name, 100 * own.under_translated_words, 100 * own.over_translated_words]
        for name, own in rows
    ]
    return table("Table 6: % of words, measured automatically", ("System", "Under", "Over"), shares)


def _extensions(lab: Lab, settings: tuple[object, ...]) -> str:
    rows = []
    for number, (name, options) in enumerate(_EXTENSIONS.items()):
        base = Base(f"captions{number}", "multi30k", 1500, (*_RNN, *options, "--epochs", 5))
        runs = ((0,), "normalised"), ((1,), "reconstruction"), (settings, "tuned")
        rows.append(
            [
                name,
                *(
                    lab.bleu(lab.continued(base, SECOND, *own), CAPTIONS, 10, how)
                    for own, how in runs
                ),
            ]
        )
    return table("Table 7: Multi30k, German to English", ("Model", "Alone", "λ 1", "Chosen"), rows)


def _figures(lab: Lab, systems: dict[str, System], paper: Path) -> None:
    """Figures 4 and 5."""
    curve = [Validation(**each) for each in record(lab.folder / RNN.name)["curve"]]
    later = (each for each in record(paper)["curve"] if each["stage"] == 2)
    curve += [Validation(**each | {"epochs": each["epochs"] + curve[-1].epochs}) for each in later]
    plot_curves(curve, lab.folder / "learning.svg")
    series = {}
    for name in ("RNNSearch", "λ 1, in both phases", "Chosen, with the tuned reranker"):
        output = lab.translate(systems[name].model, TEST, 10, systems[name].ranking)
        groups = lab.scores(output, TEST, source=lab.side(TEST, "zh")).by_length
        series[name] = [each.bleu for each in groups]
    labels = [each.source_words for each in groups]
    plot_bars([Bars("BLEU by source words", labels, series)], lab.folder / "lengths.svg")


def _speed(lab: Lab, systems: dict[str, System]) -> str:
    """Measured afresh on every run, since the training may have had company."""
    rows, source, output = [], lab.side(SOME_DEV, "zh"), lab.folder / "timed.txt"
    for name, weight in ("RNNSearch", 0), ("λ 1, in both phases", 1):
        (model, ranking), brief = systems[name], lab.continued(RNN, 0.03, weight)
        stage = record(brief)["reconstruction_stage" if weight else "translation_stage"]
        shutil.rmtree(brief)
        rows.append([name, round(stage["target_pieces"] / stage["seconds"])])
        for beam in (10, 100):
            command = "translate", model, source, "--beam", beam, *RANKINGS[ranking]
            cost = measure(*FIDELIGN, *command, output=output)
            rows[-1].append(round(len(output.read_text("utf-8").split()) / cost.wall))
    head = "System", "Training, pieces a second", "Beam 10, words a second", "Beam 100"
    return table("Speed", head, rows)


def _lines(path: Path) -> list[str]:
    return path.read_text("utf-8").split("\n")[:-1]


def _length(path: Path) -> float:
    return sum(len(line.split()) for line in _lines(path)) / len(_lines(path))
