"""Models and translations that are made once, and then found in the work folder."""

import gzip
import json
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import fidelign
from benchmarks.measure import FIDELIGN, measure

RANKINGS = {
    "likelihood": ("--no-rerank", "--length-penalty", 0),
    "normalised": ("--no-rerank",),
    "reconstruction": ("--ranking", "paper"),
    "tuned": (),
}
_CORPORA = {
    "ted": ("ted/train", "ted/dev", "zh"),
    "multi30k": ("multi30k/train", "multi30k/val", "de"),
}


class Text(NamedTuple):
    """Sources to translate: every so many lines of a file in ``translation``."""

    name: str
    language: str = "zh"
    step: int = 1

    @property
    def label(self) -> str:
        return f"{self.name.replace('/', '-')}-{self.step}"


class Base(NamedTuple):
    """A translator with no reconstructor, from which the second stages start."""

    name: str
    corpus: str
    batch: int
    options: tuple[object, ...]


class Lab:
    def __init__(self, data: Path, folder: Path) -> None:
        self.data, self.folder = data / "translation", folder
        (folder / "out").mkdir(parents=True, exist_ok=True)

    def train(self, name: str, corpus: str, *options: object) -> Path:
        """An unfinished run is resumed."""
        model, (train, dev, language) = self.folder / name, _CORPORA[corpus]
        if not (model / "model.json").exists():
            print(f"training {name}", file=sys.stderr, flush=True)
            files = [
                self.data / f"{part}.{side}.gz"
                for part in (train, dev)
                for side in (language, "en")
            ]
            command = "train", *files[:2], "--dev", *files[2:], "--langs", language, "en"
            measure(
                *FIDELIGN, *command, "-o", model, *options, messages=self.folder / f"{name}.log"
            )
        return model

    def continued(self, base: Base, epochs: float, weight: float, *options: object) -> Path:
        """With a weight of 0 it is the baseline, which has the same updates as any other."""
        common = "--batch-tokens", base.batch, "--agreement", 0
        start = self.train(
            base.name, base.corpus, *base.options, *common, "--reconstruction-weight", 0
        )
        stages = (
            ("--epochs", 1e-6, "--reconstruction-epochs", epochs)
            if weight
            else ("--epochs", epochs)
        )
        name = "_".join(str(each).lstrip("-") for each in (base.name, epochs, weight, *options))
        settings = "--init", start, "--dropout", 0.1, "--reconstruction-weight", weight
        return self.train(name, base.corpus, *common, *settings, *stages, *options)

    def translate(
        self, model: Path, text: Text, beam: int, ranking: str, lists: bool = False
    ) -> Path:
        """A line for each line. With ``lists``, the file of n-best lists."""
        best = self.folder / "out" / f"{model.name}.{text.label}.{beam}.{ranking}.txt"
        path = best.with_suffix(".lists") if lists else best
        if not path.exists():
            options = "--beam", beam, *RANKINGS[ranking], *(("--n-best", beam) if lists else ())
            source = self.side(text, text.language)
            measure(*FIDELIGN, "translate", model, source, "-o", path, *options)
        if lists and not best.exists():
            rows = (line.split("\t") for line in path.read_text("utf-8").split("\n")[:-1])
            firsts = {row[0]: row[1] for row in reversed(list(rows))}
            self._write(best, list(firsts.values())[::-1])
        return path

    def side(self, text: Text, language: str) -> Path:
        path = self.folder / "out" / f"{text.label}.{language}"
        if not path.exists():
            with gzip.open(
                self.data / f"{text.name}.{language}.gz", "rt", encoding="utf-8", newline="\n"
            ) as stream:
                self._write(path, [" ".join(line.split()) for line in stream][:: text.step])
        return path

    def scores(self, output: Path, text: Text, **options: object) -> fidelign.TranslationScores:
        """Case-insensitive, as in the paper."""
        second = (self.data / f"{text.name}.refB.en.gz").exists()
        references = [self.side(text, side) for side in ("en", "refB.en")[: 1 + second]]
        return fidelign.evaluate(output, references, lowercase=True, **options)

    def bleu(self, model: Path, text: Text, beam: int, ranking: str) -> float:
        return self.scores(self.translate(model, text, beam, ranking), text).bleu.score

    def _write(self, path: Path, lines: Sequence[str]) -> None:
        path.with_name("part").write_text("".join(f"{line}\n" for line in lines), "utf-8")
        path.with_name("part").replace(path)


@cache
def record(model: Path) -> dict:
    """What its training recorded."""
    return json.loads((model / "model.json").read_bytes())["training"]


def table(title: str, head: Sequence[object], rows: Sequence[Sequence[object]]) -> str:
    """A Markdown section. Fractions have two decimals."""
    lines = [head, ["---"] * len(head), *rows]
    cells = (
        [f"{each:.2f}" if isinstance(each, float) else str(each) for each in line] for line in lines
    )
    return f"## {title}\n\n" + "\n".join(f"| {' | '.join(line)} |" for line in cells)
