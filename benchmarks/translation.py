"""The main job on Multi30k: running text, aligned, trained on and translated. The peer is eole."""

import gzip
import textwrap
from collections.abc import Iterator
from pathlib import Path

from benchmarks import eole
from benchmarks.measure import FIDELIGN, Result, Task, evaluate, is_installed, measure
from benchmarks.sentences import warm_up

_PARAGRAPH = 10  # captions


def multi30k(data: Path, work: Path, minutes: float) -> Iterator[Task]:
    """Each tool trains on Fidelign's alignment for the same time, then translates test2016."""
    warm_up(work)
    texts = unpack(data, work)
    cost = measure(*FIDELIGN, "align", "book.de", "book.en", "-o", "corpus.tsv", folder=work)
    found = (work / "corpus.tsv").read_text("utf-8").splitlines()
    true = set(zip(texts["train.de"], texts["train.en"], strict=True))
    exact = sum(tuple(row.split("\t")[:2]) in true for row in found)
    yield "align", [Result("fidelign", f"{len(found):,} pairs, {exact:,} as published", cost)]

    train = ("train", "corpus.tsv", "-o", "model", "--dev", "val.de", "val.en")
    training = [
        Result("fidelign", "", measure(*FIDELIGN, *train, "--minutes", minutes, folder=work))
    ]
    decoding = []
    for options in ([], ["--no-rerank"]):
        output = work / f"test{''.join(options)}.out"
        cost = measure(
            *FIDELIGN, "translate", "model", "test.de", *options, output=output, folder=work
        )
        decoding.append(Result(" ".join(["fidelign", *options]), _quality(output, work), cost))
    if is_installed("eole"):
        training.append(Result("eole", "", eole.train(work, minutes)))
        cost = eole.translate(work, "test.de", "eole.out")
        decoding.append(Result("eole", _quality(work / "eole.out", work), cost))
    yield "train", training
    yield "translate, beam 10", decoding


def unpack(data: Path, work: Path) -> dict[str, list[str]]:
    """Write each split as plain lines, and the training text as two hard-wrapped books."""
    texts = {}
    for name, split in (("train", "train"), ("val", "val"), ("test", "test_2016_flickr")):
        for language in ("de", "en"):
            packed = data / f"translation/multi30k/{split}.{language}.gz"
            with gzip.open(packed, "rt", encoding="utf-8") as stream:
                lines = texts[f"{name}.{language}"] = [" ".join(line.split()) for line in stream]
            (work / f"{name}.{language}").write_text("\n".join(lines) + "\n", "utf-8")
    for language in ("de", "en"):
        lines = texts[f"train.{language}"]
        paragraphs = (
            " ".join(lines[at : at + _PARAGRAPH]) for at in range(0, len(lines), _PARAGRAPH)
        )
        book = "\n\n".join(textwrap.fill(text, 80, break_on_hyphens=False) for text in paragraphs)
        (work / f"book.{language}").write_text(book + "\n", "utf-8")
    return texts


def _quality(output: Path, work: Path) -> str:
    cased, lower = (evaluate(output, work / "test.en", *option) for option in ([], ["--lowercase"]))
    bleu, chrf = cased["bleu"]["score"], cased["chrf"]["score"]
    return f"BLEU {bleu:.1f} ({lower['bleu']['score']:.1f} lower-cased), chrF {chrf:.1f}"
