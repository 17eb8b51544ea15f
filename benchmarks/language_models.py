"""Language models against KenLM.

``lmplz`` must be on PATH, in a folder whose ``python`` can import ``kenlm``.
"""

import gzip
import json
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import FIDELIGN, Cost, Result, Task, is_installed, measure

_TED, _DEV = "translation/ted/train.en.gz", "translation/ted/dev.en.gz"
_MORE = "words/hansards-en-fr/train.src.gz words/hansards-en-fr/train.tgt.gz memory/en-fr.tsv.gz"
_WORDS = 10_000_000
_HELD_OUT = 4  # one in so many lines of TED

# Each prints the best of three passes over lines that are in memory, with the model loaded.
_SCORER = """
import json, sys, time
{load}
lines, passes = open(sys.argv[2], encoding="utf-8").read().split("\\n")[:-1], []
for _ in range(3):
    cpu, wall = time.process_time(), time.monotonic()
    scores = {score}
    passes.append((time.process_time() - cpu, time.monotonic() - wall))
print(json.dumps([*min(passes), list(scores)]))
"""
_OURS = _SCORER.format(
    load="import fidelign; model = fidelign.LanguageModel.load(sys.argv[1])",
    score="model.score(lines).lines",
)
_KENLM = _SCORER.format(
    load="import kenlm; model = kenlm.Model(sys.argv[1])", score="list(map(model.score, lines))"
)


def training(data: Path, work: Path) -> Iterator[Task]:
    """Order 4, from text to ARPA, and each model's perplexity on TED's dev set."""
    text, dev, model = work / "lm.txt", work / "lm.dev", work / "lm.arpa"
    _write(dev, _lines(data / _DEV))
    measure(*FIDELIGN, "lm", "train", dev, "-o", model)  # compiles the kernels
    has_peer = is_installed("lmplz")
    for name, files in ("TED", [_TED]), ("mixed text", [_TED, *_MORE.split()]):
        words = _write(text, (line for file in files for line in _lines(data / file)))
        cost = measure(*FIDELIGN, "lm", "train", text, "-o", model, "--order", 4)
        results = [Result("fidelign", _perplexity(model, dev, work), cost)]
        if has_peer:
            cost = _lmplz(text, model, work)
            results.append(Result("lmplz -S 1G", _perplexity(model, dev, work), cost))
        yield f"Order 4 on {name}, {words / 1e6:.1f} M words", results
    model.unlink()


def scoring(data: Path, work: Path) -> Iterator[Task]:
    """Held-out lines under a model of the rest of TED: once it is loaded, and the whole process."""
    text, held, model = work / "lm.txt", work / "lm.held", work / "lm.arpa"
    lines = list(_lines(data / _TED))
    _write(text, (line for n, line in enumerate(lines) if n % _HELD_OUT))
    tokens = _write(held, iter(lines[::_HELD_OUT])) + len(lines[::_HELD_OUT])
    measure(*FIDELIGN, "lm", "train", text, "-o", model, "--order", 4)
    _perplexity(model, held, work)  # compiles the kernels
    tools = {"fidelign": (sys.executable, _OURS)}
    if is_installed("lmplz"):
        tools["kenlm"] = Path(shutil.which("lmplz")).with_name("python"), _KENLM
    loaded, whole, first = [], [], None
    for tool, (python, program) in tools.items():
        cost = measure(python, "-c", program, model, held, output=work / "lm.json")
        cpu, wall, scores = json.loads((work / "lm.json").read_text())
        first = first or scores
        apart = max(abs(one - other) for one, other in zip(first, scores, strict=True))
        quality = f"{tokens / cpu / 1e6:.1f} M tokens/s, "
        quality += f"perplexity {10 ** (-sum(scores) / tokens):.3f}"
        quality += f", each line within {apart:.0e}" * (scores is not first)
        loaded.append(Result(tool, quality, Cost(cpu, wall, cost.megabytes)))
        whole.append(Result(tool, "", cost))
    yield f"Scoring {tokens:,} tokens", loaded
    yield "Loading the ARPA file and scoring them three times", whole
    model.unlink()


def _lmplz(text: Path, model: Path, work: Path) -> Cost:
    return measure(
        "lmplz", "-o", 4, "-S", "1G", "-T", work, "--skip_symbols", source=text, output=model
    )


def _perplexity(model: Path, text: Path, work: Path) -> str:
    measure(*FIDELIGN, "lm", "score", model, text, messages=work / "messages")
    return (work / "messages").read_text().rpartition("; ")[2].partition(",")[0]


def _lines(path: Path) -> Iterator[str]:
    """Each cell of a table is one."""
    with gzip.open(path, "rt", encoding="utf-8", newline="\n") as lines:
        yield from (cell for line in lines for cell in line.rstrip("\n").split("\t"))


def _write(path: Path, lines: Iterator[str]) -> int:
    """Up to _WORDS words. Returns their number."""
    words = 0
    with path.open("w", encoding="utf-8") as stream:
        while words < _WORDS and (line := next(lines, None)) is not None:
            stream.write(line + "\n")
            words += len(line.encode().split())
    return words
