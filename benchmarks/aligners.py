"""Running each aligner on a folder of NAME.src and NAME.tgt."""

import shutil
from itertools import pairwise
from pathlib import Path

from benchmarks.measure import FIDELIGN, Cost, measure


def warm_up(work: Path, *options: str) -> None:
    """Compile the kernels, which happens once after installing and is not part of a run."""
    example = Path(__file__).parents[1] / "example"
    measure(
        *FIDELIGN, "align", example / "de", example / "en", *options, "-o", work / "warm-up.tsv"
    )


def run_fidelign(documents: Path, found: Path, together: bool, *more: str) -> Cost:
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
    options = (*more, "--lines", "--to", "beads", "-o")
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


def run_bertalign(documents: Path) -> Cost:
    """Only the cost: its command prints no bead numbers."""
    pairs = [(path, path.with_suffix(".tgt")) for path in sorted(documents.glob("*.src"))]
    return sum((measure("bertalign", *pair, "--is-split") for pair in pairs), Cost())
