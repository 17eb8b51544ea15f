"""The precision of glossaries against bilingual dictionaries, for each way of linking words."""

import gzip
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import FIDELIGN, Result, Task, measure

CORPORA = {"hansards-en-fr": "en-fr", "multi30k-en-de": "en-de"}
CLASSIC = ("mutual-information", "position", "distances")


def precision(data: Path, work: Path) -> Iterator[Task]:
    """The default method."""
    for name in CORPORA:
        yield name, [_run(data, work, name, _training_text(data, name), "")]


def classic(data: Path, work: Path) -> Iterator[Task]:
    """Each classic method. Distances is given two running texts."""
    for name in CORPORA:
        corpus = _training_text(data, name)
        yield name, [_run(data, work, name, corpus, each, "--method", each) for each in CLASSIC]


def confirming(data: Path, work: Path) -> Iterator[Task]:
    """A tenth of each corpus, alone and confirmed against the rest."""
    for name in CORPORA:
        part, third = work / f"{name}.tenth.tsv", work / f"{name}.third.tsv"
        source, target = _training_text(data, name)
        with (
            gzip.open(source) as sources,
            gzip.open(target) as targets,
            part.open("wb") as first,
            third.open("wb") as rest,
        ):
            for number, (one, other) in enumerate(zip(sources, targets, strict=True)):
                (rest if number % 10 else first).write(one.rstrip(b"\n") + b"\t" + other)
        ways = {"": [], "confirmed": ["--confirm", third]}
        yield f"{name}, a tenth", [_run(data, work, name, [part], way, *ways[way]) for way in ways]


def _training_text(data: Path, name: str) -> list[Path]:
    return [data / "words" / name / f"train.{side}.gz" for side in ("src", "tgt")]


def _run(
    data: Path, work: Path, name: str, corpus: list[Path], label: str, *options: object
) -> Result:
    output, folder = work / f"{name}.lexicon.tsv", data / "words" / "dictionaries"
    cost = measure(*FIDELIGN, "lexicon", *corpus, "--tokenized", "--top", 5, "-o", output, *options)
    found, right = _translations(output), _translations(folder / f"{CORPORA[name]}.tsv")
    words = (folder / f"words.{name}.txt").read_text("utf-8").split()
    at_1, at_5 = (sum(bool({*found[w][:k]} & {*right[w]}) for w in words) for k in (1, 5))
    listed = sum(bool(found[word]) for word in words)
    quality = (
        f"P@1 {100 * at_1 / len(words):.1f}, P@5 {100 * at_5 / len(words):.1f}; "
        f"P@1 {100 * at_1 / listed:.1f} of the {listed:,} listed"
    )
    return Result(f"fidelign {label}".strip(), quality, cost)


def _translations(path: Path) -> dict[str, list[str]]:
    """In lower case and without accents."""
    translations = defaultdict(list)
    with path.open(encoding="utf-8", newline="\n") as lines:
        for line in lines:
            source, target = map(_plain, line.rstrip("\n").split("\t")[:2])
            translations[source].append(target)
    return translations


def _plain(word: str) -> str:
    letters = unicodedata.normalize("NFD", word.casefold().replace("œ", "oe"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
