"""BLEU against the size of the corpus, for each engine. ``train`` chooses its engine from this."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import FIDELIGN, Result, Task, evaluate, measure
from benchmarks.translation import unpack

SIZES = 250, 1000, 4000, 10_000, 29_000
ENGINES = {
    "phrase-based": ("--engine", "phrase"),
    "neural, 1 minute": ("--engine", "neural", "--minutes", 1),
    "neural, 3 minutes": ("--engine", "neural", "--minutes", 3),
}


def by_size(data: Path, work: Path) -> Iterator[Task]:
    """Multi30k's first pairs, scored on its validation set. The plot is engines.svg in ``work``."""
    texts, curves = unpack(data, work), defaultdict[str, list[float]](list)
    for size in SIZES:
        for language in ("de", "en"):
            lines = texts[f"train.{language}"][:size]
            (work / f"part.{language}").write_text("\n".join(lines) + "\n", "utf-8")
        results = []
        for number, (name, options) in enumerate(ENGINES.items()):
            model, output = work / f"curve-{size}-{number}", work / "val.out"
            corpus = "part.de", "part.en", "--langs", "de", "en"
            cost = measure(*FIDELIGN, "train", *corpus, "-o", model, *options, folder=work)
            measure(*FIDELIGN, "translate", model, work / "val.de", output=output)
            curves[name].append(evaluate(output, work / "val.en")["bleu"]["score"])
            results.append(Result(f"fidelign, {name}", f"BLEU {curves[name][-1]:.1f}", cost))
        yield f"{size:,} pairs", results
    _plot(curves, work / "engines.svg")


def _plot(curves: dict[str, list[float]], path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    axes = Figure(figsize=(6, 3.6), layout="constrained").subplots()
    for (name, scores), marker in zip(curves.items(), "osD", strict=True):
        axes.semilogx(SIZES, scores, marker=marker, label=name)
    axes.set(xlabel="sentence pairs", ylabel="BLEU", ylim=(0, None))
    axes.set_xticks(SIZES, [f"{size:,}" for size in SIZES])
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    axes.legend()
    with rc_context({"svg.fonttype": "none"}):
        axes.figure.savefig(path, metadata={"Date": None})
