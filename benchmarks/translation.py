"""Translation quality on Multi30k. A model that is already in the work folder is used as it is."""

import gzip
import json
import textwrap
from collections.abc import Iterator
from pathlib import Path

from benchmarks import eole
from benchmarks.measure import FIDELIGN, Cost, Result, Task, evaluate, is_installed, measure

_PARAGRAPH = 10  # captions
_RANKINGS = {
    "log P": ["--no-rerank", "--length-penalty", 0],
    "log P per piece": ["--no-rerank"],
    "log P + λ log R": ["--ranking", "paper"],
    "tuned": [],
}


def german_to_english(data: Path, work: Path, minutes: float) -> Iterator[Task]:
    """Each tool trains for the same time, then translates test2016."""
    unpack(data, work)
    training = [train(work, "de-en", "--minutes", minutes)]
    decoding = [_translate(work, "de-en", *options) for options in ([], ["--no-rerank"])]
    if is_installed("eole"):
        training.append(Result("eole", "", eole.train(work, "de-en", minutes)))
        cost = eole.translate(work, "test.de", "eole.out")
        decoding.append(Result("eole", _quality(work / "eole.out", work / "test.en"), cost))
    yield "train", training
    yield "translate", decoding


def english_to_german(data: Path, work: Path, minutes: float) -> Iterator[Task]:
    """For three times as long, and scored as is usual: in lower case, with Moses' tokeniser."""
    texts = unpack(data, work)
    for name, lines in texts.items():
        (work / f"lower-{name}").write_text("\n".join(lines).lower() + "\n", "utf-8")
    files = "lower-train.en", "lower-train.de", "--dev", "lower-val.en", "lower-val.de"
    yield "train", [train(work, "en-de", "--minutes", 3 * minutes, files=files)]
    if not is_installed("sacremoses"):
        return

    def tokenised(name: str) -> Path:
        command = "sacremoses", "-l", "de", "-q", "normalize", "tokenize", "-x"
        measure(*command, source=work / name, output=work / f"{name}.tokens")
        return work / f"{name}.tokens"

    for options in ([], ["--no-rerank"]):
        command = "translate", "en-de", "lower-test.en", *options
        cost = measure(*FIDELIGN, *command, output=work / "en-de.out", folder=work)
        scores = evaluate(tokenised("en-de.out"), tokenised("lower-test.de"), "--tokenize", "none")
        name = " ".join(["fidelign", *options])
        yield "translate", [Result(name, f"BLEU {scores['bleu']['score']:.2f}", cost)]


def reconstructor(data: Path, work: Path, minutes: float) -> Iterator[Task]:
    """With and without it, for a fifth of the time."""
    unpack(data, work)
    for name, options in (("with", []), ("without", ["--reconstruction-weight", 0])):
        training = train(work, name, "--minutes", minutes / 5, *options)
        yield name, [training, _translate(work, name), _translate(work, name, "--no-rerank")]


def ranking(data: Path, work: Path, minutes: float) -> Iterator[Task]:
    """Each way to choose among the candidates, as the beam widens."""
    unpack(data, work)
    train(work, "de-en", "--minutes", minutes)
    for beam in (10, 100):
        for name, options in _RANKINGS.items():
            yield f"beam {beam}, {name}", [_translate(work, "de-en", "--beam", beam, *options)]


def train(work: Path, model: str, *options: object, files: tuple[str, ...] = ()) -> Result:
    """Train from German to English, unless other ``files`` are given."""
    files, cost = files or ("train.de", "train.en", "--dev", "val.de", "val.en"), Cost()
    if not (work / model / "model.json").exists():
        cost = measure(
            *FIDELIGN, "train", *files, "-o", model, "--engine", "neural", *options, folder=work
        )
    epochs = " + ".join(f"{stage['epochs']:.1f}" for stage in stages(work / model))
    return Result("fidelign", f"{epochs} epochs", cost)


def stages(model: Path) -> list[dict]:
    """What a model's training recorded of each stage."""
    record = json.loads((model / "model.json").read_bytes())["training"]
    return list(filter(None, (record["translation_stage"], record["reconstruction_stage"])))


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


def _translate(work: Path, model: str, *options: object) -> Result:
    output = work / "test.out"
    cost = measure(*FIDELIGN, "translate", model, "test.de", *options, output=output, folder=work)
    return Result(
        " ".join(["fidelign", *map(str, options)]), _quality(output, work / "test.en"), cost
    )


def _quality(output: Path, reference: Path) -> str:
    scores = evaluate(output, reference)
    return f"BLEU {scores['bleu']['score']:.2f}, chrF {scores['chrf']['score']:.1f}"
