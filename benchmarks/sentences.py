"""Sentence alignment, beside hunalign."""

import shutil
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from benchmarks.measure import FIDELIGN, Cost, Result, Task, evaluate, is_installed, measure

# Each set, and whether its documents share two languages and a direction, and so form a folder.
SETS = {
    "textberg/test": True,
    "mac/test": True,
    "zhnonlit/test": False,
    "hu1984/test": False,
    "bible/30k": False,
}
CHINESE = ("mac", "zhnonlit", "bible")


def accuracy(data: Path, work: Path) -> Iterator[Task]:
    """Strict F1 on each test set. The Bible's gold is in verses, so it is scored coarsely."""
    warm_up(work)
    with_hunalign = is_installed("hunalign")
    for name, together in SETS.items():
        gold, found = data / "sentences" / name, work / name
        costs = {"fidelign": run_fidelign(gold, found / "fidelign", together)}
        if together:
            alone = "fidelign, each document alone"
            costs[alone] = run_fidelign(gold, found / alone, together=False)
        for tool in ("hunalign", "hunalign -realign") * with_hunalign:
            options = tool.split()[1:] + ["-onebyteencoding"] * name.startswith(CHINESE)
            costs[tool] = run_hunalign(gold, found / tool, options)
        coarse = ["--coarse"] * name.startswith("bible")
        scores = {tool: evaluate(found / tool, gold, *coarse)["strict"]["f1"] for tool in costs}
        yield name, [Result(tool, f"F1 {scores[tool]:.3f}", cost) for tool, cost in costs.items()]


def scaling(data: Path, work: Path) -> Iterator[Task]:
    """One novel, repeated to a usual size and to ten times that."""
    warm_up(work)
    for lines in (30_000, 300_000):
        folder = work / f"scaling-{lines}"
        folder.mkdir(exist_ok=True)
        for path in (data / "sentences/hu1984/test").glob("*.[st][rg][ct]"):
            text = path.read_bytes()
            with (folder / path.name).open("wb") as stream:
                stream.writelines([text] * round(lines / text.count(b"\n")))
        count = next(folder.glob("*.src")).read_bytes().count(b"\n")
        results = [Result("fidelign", "", run_fidelign(folder, folder / "fidelign", False))]
        # hunalign's memory grows with the square of the length.
        if lines <= 30_000 and is_installed("hunalign"):
            results.append(Result("hunalign", "", run_hunalign(folder, folder / "hunalign", [])))
        yield f"{count:,} sentences", results


def warm_up(work: Path) -> None:
    """Compile the kernels, which happens once after installing and is not part of a run."""
    example = Path(__file__).parents[1] / "example"
    measure(*FIDELIGN, "align", example / "de", example / "en", "-o", work / "warm-up.tsv")


def run_fidelign(documents: Path, found: Path, together: bool) -> Cost:
    """Write found/NAME.beads for each NAME.src and NAME.tgt."""
    found.mkdir(parents=True, exist_ok=True)
    jobs = [
        (path, path.with_suffix(".tgt"), found / f"{path.stem}.beads")
        for path in sorted(documents.glob("*.src"))
    ]
    if together:
        for side in ("src", "tgt"):
            (found / side).mkdir(exist_ok=True)
            for path in documents.glob(f"*.{side}"):
                shutil.copyfile(path, found / side / path.name)
        jobs = [(found / "src", found / "tgt", found)]
    options = ("--lines", "--to", "beads", "-o")
    return sum((measure(*FIDELIGN, "align", s, t, *options, out) for s, t, out in jobs), Cost())


def run_hunalign(documents: Path, found: Path, options: list[str]) -> Cost:
    """The same with hunalign and no dictionary. Its ladder is turned into beads."""
    found.mkdir(parents=True, exist_ok=True)
    dictionary, ladder, cost = found / "empty.dic", found / "ladder", Cost()
    dictionary.touch()
    for path in sorted(documents.glob("*.src")):
        files = dictionary, path, path.with_suffix(".tgt")
        cost += measure("hunalign", *options, *files, output=ladder, folder=found)
        with ladder.open() as lines, (found / f"{path.stem}.beads").open("w") as beads:
            for (i, j), (k, m) in pairwise(tuple(map(int, line.split()[:2])) for line in lines):
                beads.write(f"{list(range(i, k))}:{list(range(j, m))}\n")
    return cost
