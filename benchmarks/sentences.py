"""Sentence alignment, beside hunalign and Bertalign."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks.aligners import run_bertalign, run_fidelign, run_hunalign, warm_up
from benchmarks.calibration import calibration
from benchmarks.measure import Cost, Result, Task, evaluate, is_installed

# Each set, and whether its documents share two languages and a direction, and so form a folder.
SETS = {
    "textberg/test": True,
    "mac/test": True,
    "zhnonlit/test": False,
    "hu1984/test": False,
    "bible/30k": False,
}
CHINESE = ("mac", "zhnonlit", "bible")
DAMAGE = ("clean", "preface", "missing-chapters", "abridged", "swapped-chapters", "excerpt")
CLASSIC = ("gale-church", "brown", "kay-roescheisen")
ENCODER = ("--encoder", "sentence-transformers/LaBSE")


class Trial:
    """Tools on one set of documents with gold beads."""

    def __init__(self, data: Path, work: Path, name: str) -> None:
        self.name, self.gold, self.work = name, data / "sentences" / name, work / name
        self.coarse = ["--coarse"] * name.startswith("bible")  # its gold is in verses

    def fidelign(self, *options: str, alone: bool = False) -> Result:
        tool = " ".join(("fidelign", *options[:1], *options[1:] * (options != ENCODER)))
        tool += ", each document alone" * alone
        together = SETS.get(self.name, False) and not alone
        result = self._scored(tool, run_fidelign(self.gold, self.work / tool, together, *options))
        if self.coarse or "--method" in options:
            return result
        error, wrong = calibration(self.work / tool, self.gold)
        quality = f"{result.quality}, ECE {error:.3f}, best 80%: {wrong:.1%} wrong"
        return Result(tool, quality, result.cost)

    def hunalign(self, *options: str) -> list[Result]:
        if not is_installed("hunalign"):
            return []
        tool = " ".join(("hunalign", *options))
        encoding = ["-onebyteencoding"] * self.name.startswith(CHINESE)
        return [
            self._scored(tool, run_hunalign(self.gold, self.work / tool, [*options, *encoding]))
        ]

    def _scored(self, tool: str, cost: Cost) -> Result:
        if not all(path.stat().st_size for path in (self.work / tool).glob("*.beads")):
            return Result(tool, "no output", cost)
        f1 = evaluate(self.work / tool, self.gold, *self.coarse)["strict"]["f1"]
        return Result(tool, f"F1 {f1:.3f}", cost)


def accuracy(data: Path, work: Path) -> Iterator[Task]:
    """The default method on each test set."""
    warm_up(work)
    for name, together in SETS.items():
        trial = Trial(data, work, name)
        results = [trial.fidelign(alone=alone) for alone in (False, True)[: 1 + together]]
        yield name, [*results, *trial.hunalign(), *trial.hunalign("-realign")]


def damaged(data: Path, work: Path) -> Iterator[Task]:
    """One book, damaged in each way."""
    warm_up(work)
    for name in DAMAGE:
        trial = Trial(data, work, f"damaged/{name}")
        yield name, [trial.fidelign(), *trial.hunalign()]


def classic(data: Path, work: Path) -> Iterator[Task]:
    """The three classic methods."""
    for method in CLASSIC:
        warm_up(work, "--method", method)
    for name in SETS:
        trial = Trial(data, work, name)
        yield name, [trial.fidelign("--method", method) for method in CLASSIC]


def encoder(data: Path, work: Path) -> Iterator[Task]:
    """With LaBSE. Bertalign is slow, so it is timed on Text+Berg's shortest and median articles."""
    warm_up(work, *ENCODER)
    for name in list(SETS)[:3]:
        yield name, [Trial(data, work, name).fidelign(*ENCODER)]
    articles = sorted((data / "sentences/textberg/test").glob("*.src"), key=_lines)
    for article in (articles[0], articles[len(articles) // 2]):
        folder = work / f"encoder-{article.stem}"
        folder.mkdir(exist_ok=True)
        for path in (article, article.with_suffix(".tgt")):
            shutil.copyfile(path, folder / path.name)
        cost = run_fidelign(folder, folder / "fidelign", False, *ENCODER)
        results = [Result("fidelign --encoder", "", cost)]
        if is_installed("bertalign"):
            results.append(Result("bertalign", "", run_bertalign(folder)))
        yield f"an article of {_lines(article)} sentences", results


def scaling(data: Path, work: Path) -> Iterator[Task]:
    """One novel, cut or repeated to each size."""
    warm_up(work)
    for size in (500, 10_000, 30_000, 300_000):
        folder = work / f"scaling-{size}"
        folder.mkdir(exist_ok=True)
        for path in (data / "sentences/hu1984/test").glob("*.[st][rg][ct]"):
            lines = path.read_bytes().splitlines(keepends=True)
            # The two sides are cut at the same share, where they are within a few sentences.
            count = round(size * len(lines) / _lines(path.with_suffix(".src")))
            with (folder / path.name).open("wb") as stream:
                stream.writelines(lines[n % len(lines)] for n in range(count))
        results = [Result("fidelign", "", run_fidelign(folder, folder / "fidelign", False))]
        # hunalign's memory grows with the square of the length.
        if size <= 30_000 and is_installed("hunalign"):
            cost = run_hunalign(folder, folder / "hunalign", ["-realign"])
            results.append(Result("hunalign -realign", "", cost))
        yield f"{size:,} sentences", results


def _lines(path: Path) -> int:
    return path.read_bytes().count(b"\n")
