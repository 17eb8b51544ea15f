"""Word alignment: AER on the test lines, after training on the test, dev and train text."""

import gzip
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from benchmarks.measure import FIDELIGN, Cost, Result, Task, evaluate, is_installed, measure

ENCODER = ("--encoder", "sentence-transformers/LaBSE")
HANSARDS = "hansards-en-fr"
METHODS = ("mutual-information", "position", "distances")


def accuracy(data: Path, work: Path) -> Iterator[Task]:
    """With one thread. eflomal's two directions are combined in the way that scores best."""
    run_fidelign(data / "words" / HANSARDS, 100, work)  # compiles the kernels
    for name, folders, size in _sets(data):
        tools = {"fidelign": [run_fidelign(each, size, work, "--threads", 1) for each in folders]}
        for prefix in (0, 4) if is_installed("eflomal-align") else ():
            runs = [_eflomal(each, size, work, prefix) for each in folders]
            best = min(runs[0][0], key=lambda way: sum(run[0][way] for run in runs))
            name_of = f"eflomal, {best}" + ", words cut to 4 letters" * bool(prefix)
            tools[name_of] = [(scores[best], cost) for scores, cost in runs]
        yield name, [_mean(tool, runs) for tool, runs in tools.items()]


def methods(data: Path, work: Path) -> Iterator[Task]:
    """The other methods and directions."""
    choices = [("--direction", "grow-diag-final-and"), *(("--method", each) for each in METHODS)]
    for name, folders, size in _sets(data):
        yield (
            name,
            [
                _mean(
                    f"fidelign {' '.join(choice)}",
                    [run_fidelign(each, size, work, *choice) for each in folders],
                )
                for choice in choices
            ],
        )


def encoder(data: Path, work: Path) -> Iterator[Task]:
    """Only the test lines are encoded: alone, or with a model of the whole text."""
    for name, folders, size in _sets(data):
        alone, helped, model = [], [], work / "words.model"
        for folder in folders:
            run_fidelign(folder, size, work, "--save-model", model)
            helped.append(
                _run(
                    folder,
                    [folder / "test.src", folder / "test.tgt"],
                    work,
                    *ENCODER,
                    "--model",
                    model,
                )
            )
            accented = next(
                filter(Path.exists, (folder / "test.tgt.accented", folder / "test.tgt"))
            )
            alone.append(_run(folder, [folder / "test.src", accented], work, *ENCODER))
        yield (
            name,
            [_mean("fidelign --encoder", alone), _mean("fidelign --encoder --model", helped)],
        )


def scaling(data: Path, work: Path) -> Iterator[Task]:
    """A tenth of Hansards, all of it, and copies of it in which rare words are spelt anew."""
    folder = data / "words" / HANSARDS
    for name, size, copies in (
        ("22,700 pairs", 22_250, 1),
        ("228,000 pairs", None, 1),
        ("2,280,000 pairs", None, 10),
    ):
        files = _write(folder, size, work)
        for path in files:
            lines = path.read_text("utf-8").split("\n")[:-1]
            with path.open("a", encoding="utf-8") as file:
                for copy in range(1, copies):
                    for line in lines:
                        print(
                            *(chr(96 + copy) * (len(word) > 7) + word for word in line.split(" ")),
                            file=file,
                        )
        yield name, [_mean("fidelign", [_run(folder, files, work)])]


def _sets(data: Path) -> list[tuple[str, list[Path], int | None]]:
    hansards, others = [data / "words" / HANSARDS], sorted(data.glob("words/xlwa-*"))
    return [
        ("Hansards", hansards, None),
        ("Hansards, 10k", hansards, 10_000),
        ("XL-WA, mean of 7", others, None),
    ]


def _write(folder: Path, size: int | None, work: Path) -> list[Path]:
    for end in ("src", "tgt"):
        with (
            gzip.open(folder / f"train.{end}.gz") as train,
            (work / f"words.{end}").open("wb") as file,
        ):
            parts = [(folder / f"{split}.{end}").read_bytes() for split in ("test", "dev")]
            file.write(b"".join([*parts, *islice(train, size)]).decode().lower().encode())
    return [work / "words.src", work / "words.tgt"]


def run_fidelign(
    folder: Path, size: int | None, work: Path, *options: object
) -> tuple[float, Cost]:
    return _run(folder, _write(folder, size, work), work, *options)


def _run(folder: Path, files: list[Path], work: Path, *options: object) -> tuple[float, Cost]:
    cost = measure(*FIDELIGN, "words", *files, "--tokenized", *options, output=work / "links")
    return _aer(folder, _head(folder, work / "links"), work), cost


def _eflomal(
    folder: Path, size: int | None, work: Path, prefix: int
) -> tuple[dict[str, float], Cost]:
    source, target = _write(folder, size, work)
    ways = work / "forward", work / "reverse"
    cost = measure(
        "env", "OMP_NUM_THREADS=1", "eflomal-align", "-s", source, "-t", target, "-f", ways[0],
        "-r", ways[1], "--overwrite", "--source-prefix", prefix, "--target-prefix", prefix,
    )  # fmt: skip
    forward, reverse = (_head(folder, way) for way in ways)
    found = {"forward": forward, "reverse": reverse}
    for name, combine in {
        "intersection": set.intersection,
        "union": set.union,
        "grown": _grown,
    }.items():
        found[name] = list(map(combine, forward, reverse))
    return {name: _aer(folder, links, work) for name, links in found.items()}, cost


def _grown(forward: set, reverse: set) -> set:
    """grow-diag."""
    links = forward & reverse
    for _ in range(len(forward | reverse)):
        for i, j in sorted((forward | reverse) - links):
            is_new = all(i != a for a, _ in links) or all(j != b for _, b in links)
            if is_new and any(abs(i - a) <= 1 and abs(j - b) <= 1 for a, b in links):
                links.add((i, j))
    return links


def _head(folder: Path, links: Path) -> list[set]:
    with links.open() as lines:
        count = (folder / "test.gold").read_text().count("\n")
        return [
            {tuple(map(int, each.split("-"))) for each in line.split()}
            for line in islice(lines, count)
        ]


def _aer(folder: Path, links: list[set], work: Path) -> float:
    (work / "head").write_text(
        "".join(" ".join(f"{i}-{j}" for i, j in own) + "\n" for own in links)
    )
    return evaluate(work / "head", folder / "test.gold")["aer"]


def _mean(tool: str, runs: list[tuple[float, Cost]]) -> Result:
    aer = 100 * sum(score for score, _ in runs) / len(runs)
    return Result(tool, f"AER {aer:.2f}", sum((cost for _, cost in runs), Cost()))
