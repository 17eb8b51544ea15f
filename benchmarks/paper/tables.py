"""The tables that compare translations."""

from collections.abc import Callable, Sequence
from pathlib import Path

from benchmarks.measure import table
from benchmarks.paper.lab import Lab, System, Text, each, record
from benchmarks.paper.plan import (
    DEV,
    NONE,
    PAPER,
    TEST,
    TRIALS,
    Plan,
    chosen,
    first_stage,
    phrase_based,
    second_stage,
    systems,
    transformers,
    trial,
)

_Columns = dict[str, Callable[[System, int], float]]  # each is given a system and a beam
_HEADLINE = "Baseline, by likelihood", "Baseline", "λ 1, both phases", "Full system"
_EXTENSIONS = {
    "RNNSearch": (),
    "with coverage": ("--coverage", "neural"),
    "with context gates": ("--context-gate", "both"),
    "with both": ("--coverage", "neural", "--context-gate", "both"),
}


def trials(lab: Lab, plan: Plan) -> str:
    """They are judged on the dev set alone."""
    rankings = "normalised", "paper", "tuned"

    def row(name: str) -> list[object]:
        model = trial(lab, plan, TRIALS[name])
        last = record(model)["curve"][-1]
        bleus = each(lambda ranking: lab.bleu(System(model, ranking), DEV), rankings)
        return [name, *bleus, last["perplexity"], last["reconstruction_perplexity"] or ""]

    head = "Reconstructor", *rankings, "Perplexity", "Of the reconstruction"
    return table("Trials: dev BLEU at beam 10", head, each(row, TRIALS))


def beams(lab: Lab, plan: Plan) -> str:
    """Tables 1 and 3."""
    found = systems(lab, plan)
    compared = {name: found[name] for name in _HEADLINE}
    cases = [(plan.step, 10), (plan.step, 100), *((10 * plan.step, own) for own in (10, 100, 1000))]
    return _by_beam(lab, "Tables 1 and 3", compared, cases)


def main_results(lab: Lab, plan: Plan) -> str:
    """Tables 4 and 5."""
    found = each(lambda job: job(), [lambda: phrase_based(lab), lambda: systems(lab, plan)])
    compared = {"Phrase-based": found[0]} | found[1]
    headline = {name: compared[name] for name in (*_HEADLINE, "λ 1, training only")}
    title, part = "Tables 4 and 5: RNNSearch", TEST._replace(step=plan.step)
    # An oracle depends on the model, and not on its ranking.
    oracle = {"Oracle": lambda own, beam: lab.oracle(System(own.model, "normalised"), part, beam)}
    parts = (
        lambda: _comparison(lab, title, compared, TEST, (10,), _news(lab, plan)),
        lambda: _comparison(lab, f"{title}, with oracles", headline, part, (10, 100), oracle),
    )
    return "\n\n".join(each(lambda part: part(), parts))


def transformer(lab: Lab, plan: Plan) -> str:
    found = transformers(lab, plan)
    names = (
        "Baseline, by likelihood",
        "Baseline",
        "States, the paper's sum",
        "Words, the paper's sum",
    )
    compared, cases = {name: found[name] for name in names}, [(plan.step, 10), (plan.step, 100)]
    parts = (
        lambda: _comparison(lab, "A Transformer", found, TEST, (10,), _news(lab, plan)),
        lambda: _by_beam(lab, "A Transformer", compared, cases),
    )
    return "\n\n".join(each(lambda part: part(), parts))


def seeds(lab: Lab, plan: Plan) -> str:
    """Only the second stages differ."""

    def bleu(settings: tuple[object, ...], seed: int, ranking: str) -> float:
        return lab.bleu(System(second_stage(lab, plan.rnn, settings, seed), ranking), TEST)

    def row(seed: int) -> list[object]:
        cases = (NONE, "likelihood"), (NONE, "normalised"), (None, "tuned")
        return [seed, *each(lambda own: bleu(own[0] or chosen(lab, plan), seed, own[1]), cases)]

    head = "Seed", "Baseline, by likelihood", "Baseline", "Full system"
    return table("Seeds: test BLEU at beam 10", head, each(row, range(plan.seeds)))


def errors(lab: Lab, plan: Plan) -> str:
    """Table 6. The judge is the model from which all the systems start."""
    found, judge = systems(lab, plan), first_stage(lab, plan.rnn)
    rates = each(
        lambda own: lab.scores(own, TEST, 10, source=lab.side(TEST, "zh"), model=judge),
        found.values(),
    )
    named = {name: own["error_rates"]["hypothesis"] for name, own in zip(found, rates, strict=True)}
    named["The reference"] = rates[0]["error_rates"]["reference"]
    rows = [
        [name, 100 * own["under_translated_words"], 100 * own["over_translated_words"]]
        for name, own in named.items()
    ]
    return table("Table 6: % of words, measured automatically", ("System", "Under", "Over"), rows)


def extensions(lab: Lab, plan: Plan) -> str:
    """Table 7."""
    text = Text("multi30k/test_2016_flickr", "de")
    cases = {
        "Baseline, by likelihood": (NONE, "likelihood"),
        "Baseline": (NONE, "normalised"),
        "λ 1, training only": (PAPER, "normalised"),
        "λ 1, both phases": (PAPER, "paper"),
    }

    def row(name: str) -> list[object]:
        network, label = plan.captions.network + _EXTENSIONS[name], name.split()[-1].lower()
        base = plan.captions._replace(name=f"captions-{label}", network=network)
        bleus = each(
            lambda own: lab.bleu(System(second_stage(lab, base, own[0]), own[1]), text),
            cases.values(),
        )
        return [name, *bleus]

    return table("Table 7: Multi30k, German to English", ("Model", *cases), each(row, _EXTENSIONS))


SECTIONS = trials, beams, main_results, seeds, transformer, errors, extensions


def _news(lab: Lab, plan: Plan) -> _Columns:
    texts = (Text(f"news/newstest{year}", step=plan.step) for year in (2017, 2020))
    return {own.label: lambda system, beam, own=own: lab.bleu(system, own, beam) for own in texts}


def _comparison(
    lab: Lab,
    title: str,
    found: dict[str, System],
    text: Text,
    widths: Sequence[int],
    columns: _Columns,
) -> str:
    """The sign test is against the baseline at beam 10, in its better ranking on the dev set."""
    baselines = found["Baseline"], found["Baseline, by likelihood"]
    bleus = each(lambda own: lab.bleu(own, DEV), baselines)
    other = lab.translate(baselines[bleus.index(max(bleus))], text, 10)

    def row(case: tuple[str, int]) -> list[object]:
        name, beam = case
        system = found[name]
        jobs = lambda *_: lab.scores(system, text, beam, baseline=other), *columns.values()
        scores, *others = each(lambda job: job(system, beam), jobs)
        signs = "{better}:{worse}, p {p:.2g}".format(**scores["sign_test"])
        return [name, beam, scores["bleu"]["score"], signs, *others]

    cases = [(name, beam) for name in found for beam in widths]
    head = "System", "Beam", text.label, "Sign test", *columns
    return table(title, head, each(row, cases))


def _by_beam(lab: Lab, title: str, found: dict[str, System], cases: list[tuple[int, int]]) -> str:
    """Each case is a step through the dev set, and a beam."""

    def cell(system: System, text: Text, beam: int) -> str:
        return f"{lab.bleu(system, text, beam):.2f} ({_length(lab.translate(system, text, beam))})"

    def row(case: tuple[int, int]) -> list[object]:
        text, beam = DEV._replace(step=case[0]), case[1]
        wanted = lab.side(text, "en")
        cells = each(lambda system: cell(system, text, beam), found.values())
        return [f"{len(_lines(wanted))} ({_length(wanted)})", beam, *cells]

    head = "Segments", "Beam", *found
    return table(f"{title}: dev BLEU (and words a segment)", head, each(row, cases))


def _lines(path: Path) -> list[str]:
    return path.read_text("utf-8").split("\n")[:-1]


def _length(path: Path) -> str:
    return f"{sum(len(line.split()) for line in _lines(path)) / len(_lines(path)):.1f}"
