"""The filter against human labels, its speed, and what it does for a translator."""

import gzip
import json
import random
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from benchmarks.links import ENCODER
from benchmarks.measure import FIDELIGN, Cost, Result, Task, evaluate, is_installed, measure
from benchmarks.noise import Pair, add_noise, auc

CODES = ("de", "cs", "fr", "es", "fi")  # the weights were fitted on the first two


def labels(
    data: Path, work: Path, codes: tuple[str, ...] = CODES, ways: tuple = ((), ENCODER)
) -> Iterator[Task]:
    """Each file is filtered alone. Duplicates are not counted as lost."""
    for code in codes:
        rows = _rows(data / f"filtering/paracrawl-v3.en-{code}.tsv")
        results = []
        for options in ways:
            scores, cost = _score(rows, work, "--langs", "en", code, *options)
            results.append(
                Result(" ".join(["fidelign", *options[:1]]), _quality(rows, scores), cost)
            )
        published = [
            float(row[2]) for row in _rows(data / f"filtering/paracrawl-v3.en-{code}.scores.tsv")
        ]
        good, bad = (_of(rows, published, kinds) for kinds in (("V", "F"), ("A", "L")))
        yield f"ParaCrawl en-{code} (Bicleaner's AUC {auc(good, bad):.3f})", results
    rows, results = _rows(data / "filtering/refresd.en-fr.tsv"), []
    for options in ways:
        scores, cost = _score(rows, work, *options)
        same, some, unrelated = (
            _of(rows, scores, [kind])
            for kind in ("no_meaning_difference", "some_meaning_difference", "unrelated")
        )
        quality = f"AUC {auc(same, some):.3f} (some), {auc(same, unrelated):.3f} (unrelated)"
        results.append(Result(" ".join(["fidelign", *options[:1]]), quality, cost))
    yield "REFreSD", results


def speed(data: Path, work: Path) -> Iterator[Task]:
    """With one core. OpusFilter has its length, number, punctuation and language filters."""
    _score(_pairs(data / "translation/multi30k", "val.en.gz", "val.de.gz"), work)  # compiles
    for name, code, pairs in (
        ("Multi30k", "de", _pairs(data / "translation/multi30k", "train.en.gz", "train.de.gz")),
        ("Hansards", "fr", _pairs(data / "words/hansards-en-fr", "train.src.gz", "train.tgt.gz")),
    ):
        scores, cost = _score(pairs, work, "--threads", 1)
        results = [
            Result(
                "fidelign", f"{sum(score < 0.5 for score in scores) / len(pairs):.2%} removed", cost
            )
        ]
        if is_installed("opusfilter"):
            results.append(Result("OpusFilter", "", _opusfilter(work, code)))
        yield f"{name}, {len(pairs):,} pairs", results


def scaling(data: Path, work: Path, millions: float = 10) -> Iterator[Task]:
    """Hansards' pairs again and again, each time with another word at the end."""
    pairs = _pairs(data / "words/hansards-en-fr", "train.src.gz", "train.tgt.gz")
    for count in (int(millions * 100_000), int(millions * 1_000_000)):
        marks = ("".join(chr(97 + int(digit)) for digit in str(copy)) for copy in range(count))
        rows = (f"{source} {mark}\t{target} {mark}\n" for mark in marks for source, target in pairs)
        with (work / "large.tsv").open("w", encoding="utf-8") as file:
            file.writelines(islice(rows, count))
        cost = measure(*FIDELIGN, "filter", work / "large.tsv", "-o", work / "large.clean.tsv")
        yield f"{count:,} pairs", [Result("fidelign", "", cost)]


def bleu(data: Path, work: Path, minutes: float) -> Iterator[Task]:
    """Multi30k with 30% of its pairs spoilt, on which a translator is trained for the same time."""
    pairs = _pairs(data / "translation/multi30k", "train.de.gz", "train.en.gz")
    foreign = [
        pair[1] for pair in _pairs(data / "words/hansards-en-fr", "train.src.gz", "train.tgt.gz")
    ]
    noisy = _write(add_noise(pairs, 0.3, foreign, random.Random(0))[0], work)
    measure(*FIDELIGN, "filter", *noisy, "-o", work / "filtered.tsv")
    folder, results = data / "translation/multi30k", []
    for name, corpus in (("noisy", noisy), ("filtered", [work / "filtered.tsv"])):
        dev, model = ("--dev", folder / "val.de.gz", folder / "val.en.gz"), work / f"model-{name}"
        cost = measure(
            *FIDELIGN,
            "train",
            *corpus,
            *dev,
            "-o",
            model,
            "--engine",
            "neural",
            "--minutes",
            minutes,
        )
        measure(
            *FIDELIGN,
            "translate",
            model,
            folder / "test_2016_flickr.de.gz",
            "-o",
            work / "test.out",
        )
        score = evaluate(work / "test.out", folder / "test_2016_flickr.en.gz")["bleu"]["score"]
        results.append(Result(f"fidelign, {name}", f"BLEU {score:.1f}", cost))
    yield f"Multi30k de-en, {minutes:g} minutes", results


def _rows(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in path.read_text("utf-8").split("\n")[:-1]]


def _pairs(folder: Path, *names: str) -> list[Pair]:
    sides = (
        gzip.decompress((folder / name).read_bytes()).decode().split("\n")[:-1] for name in names
    )
    return list(zip(*sides, strict=True))


def _write(pairs: list[Pair], work: Path) -> list[Path]:
    files = [work / "pairs.src", work / "pairs.tgt"]
    for side, path in enumerate(files):
        path.write_text("".join(f"{pair[side]}\n" for pair in pairs), "utf-8")
    return files


def _score(pairs: list[Pair], work: Path, *options: object) -> tuple[list[float], Cost]:
    cost = measure(
        *FIDELIGN, "filter", *_write(pairs, work), "--scores", *options, output=work / "scores"
    )
    return [float(row[0]) for row in _rows(work / "scores")], cost


def _of(rows: list[list[str]], scores: list[float], kinds: tuple[str, ...]) -> list[float]:
    return [score for row, score in zip(rows, scores, strict=True) if row[2] in kinds]


def _quality(rows: list[list[str]], scores: list[float]) -> str:
    good, bad, valid = (_of(rows, scores, kinds) for kinds in (("V", "F"), ("A", "L"), ("V",)))
    removed, lost = (sum(score < 0.5 for score in own) / len(own) for own in (bad, valid))
    return f"AUC {auc(good, bad):.3f}; removes {removed:.1%} of A and L, {lost:.1%} of V"


def _opusfilter(work: Path, code: str) -> Cost:
    filters = [
        {"LengthFilter": {}},
        {"LengthRatioFilter": {"threshold": 3}},
        {"NonZeroNumeralsFilter": {}},
        {"TerminalPunctuationFilter": {}},
        {"LangidFilter": {"languages": ["en", code]}},
    ]
    step = {"inputs": ["pairs.src", "pairs.tgt"], "output": "opus.jsonl", "filters": filters}
    job = {
        "common": {"output_directory": str(work)},
        "steps": [{"type": "score", "parameters": step}],
    }
    (work / "opus.yaml").write_text(json.dumps(job))
    return measure("env", "OPENBLAS_NUM_THREADS=1", "opusfilter", "--overwrite", work / "opus.yaml")
