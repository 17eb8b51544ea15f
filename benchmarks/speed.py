"""Training against eole and decoding against CTranslate2, on one thread and the same networks.

CPU seconds are scaled to 100,000 target pieces.
"""

import json
import shutil
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks import eole, translation
from benchmarks.measure import FIDELIGN, Cost, Result, Task, evaluate, is_installed, measure

_SIZES = "--width", 256, "--vocabulary", 8000
_TRANSFORMER = *_SIZES, "--hidden", 1024, "--layers", 3
_NETWORKS = {
    "GRU": ((*_SIZES, "--hidden", 512, "--architecture", "rnnsearch"), eole.gru(512)),
    "Transformer": (_TRANSFORMER, eole.transformer(1024, 3)),
}
_LIKE_EOLE = "--optimiser", "adamw", "--batch-tokens", 2048, "--dropout", 0.1, "--agreement", 0
_SHORT = "--epochs", 0.1, "--reconstruction-epochs", 0.05, "--threads", 1
_CTRANSLATE2 = "ct2-marian-converter"  # a program that is installed with it
_DECODERS = Path(__file__).with_name("decoders.py")


def training(data: Path, work: Path, _: float) -> Iterator[Task]:
    """Both stages of each architecture, in the precision that suits the processor."""
    texts = translation.unpack(data, work)
    (work / "few.tsv").write_text(f"{texts['val.de'][0]}\t{texts['val.en'][0]}\n" * 3, "utf-8")
    files = "train.de", "train.en", "--dev", "few.tsv"
    for name, (options, network) in _NETWORKS.items():
        compiling = "train", "few.tsv", "-o", "warm", "--epochs", 1, *options[-2:], "--width", 32
        measure(*FIDELIGN, *compiling, folder=work)
        shutil.rmtree(work / name, ignore_errors=True)
        cost = translation.train(work, name, *options, *_LIKE_EOLE, *_SHORT, files=files).cost
        results = [
            _result(f"fidelign, stage {n}", stage["target_pieces"] / stage["seconds"], cost)
            for n, stage in enumerate(translation.stages(work / name), 1)
        ]
        hardware = json.loads((work / name / "model.json").read_bytes())["training"]["hardware"]
        precision = hardware.split()[-1]
        if is_installed("eole"):
            results.append(_result("eole", *eole.speed(work, name, network, precision)))
        yield f"{name}, {precision}", results


def decoding(data: Path, work: Path, minutes: float) -> Iterator[Task]:
    """test2016 with the default model, and with a wider one that has had a tenth of its time."""
    translation.unpack(data, work)
    translation.train(work, "de-en", "--minutes", minutes)
    translation.train(work, "wide", "--minutes", minutes / 10, *_TRANSFORMER)
    for model in ("de-en", "wide"):
        results = [
            _decode(work, model, 5, "fp32", "plain"),
            _decode(work, model, 5, "auto", "plain"),
        ]
        if is_installed(_CTRANSLATE2):
            python = Path(shutil.which(_CTRANSLATE2) or "").with_name("python")
            cost = measure(
                python, _DECODERS, "ctranslate2", model, 5, output=work / "rate", folder=work
            )
            results.append(_result("CTranslate2 int8", float((work / "rate").read_text()), cost))
        yield f"{model}, beam 5", results
        yield (
            f"{model}, beam 10",
            [_decode(work, model, 10, "auto", way) for way in ("plain", "reranked")],
        )


def _decode(work: Path, model: str, beam: int, precision: str, way: str) -> Result:
    command = sys.executable, _DECODERS, "fidelign", model, beam, precision, way
    cost = measure(*command, output=work / "rate", folder=work)
    result = _result(f"fidelign, {precision}, {way}", float((work / "rate").read_text()), cost)
    bleu = evaluate(work / "test.out", work / "test.en")["bleu"]["score"]
    return replace(result, quality=f"{result.quality}, BLEU {bleu:.2f}")


def _result(tool: str, rate: float, cost: Cost) -> Result:
    return Result(tool, f"{rate:,.0f} pieces a second", replace(cost, cpu=100_000 / rate))
