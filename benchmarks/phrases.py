"""The phrase-based engine on Multi30k, German to English, beside Thot.

Thot runs if THOT_PYTHON names a Python that has ``sil-machine[thot]``. It has its own defaults, and
tunes on pairs that it holds out of the corpus, so Fidelign also runs with no dev set.
"""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import FIDELIGN, Cost, Result, Task, evaluate, measure
from benchmarks.translation import unpack

_SMALL = 2000  # pairs
_THOT = """
import sys
from machine.corpora import TextFileTextCorpus
from machine.tokenization import LatinWordDetokenizer, LatinWordTokenizer
from machine.translation.thot import ThotSmtModel, ThotSmtModelTrainer

config, *corpus = sys.argv[1:]
words = LatinWordTokenizer()
reading = dict(
    source_tokenizer=words, target_tokenizer=words, lowercase_source=True, lowercase_target=True
)
if corpus:
    source, target = (TextFileTextCorpus(name) for name in corpus)
    with ThotSmtModelTrainer("hmm", source.align_rows(target), config, **reading) as trainer:
        trainer.train()
        trainer.save()
else:
    with ThotSmtModel("hmm", config, target_detokenizer=LatinWordDetokenizer(), **reading) as model:
        for result in model.translate_batch(sys.stdin.read().splitlines()):
            print(result.translation)
"""


def against_thot(data: Path, work: Path) -> Iterator[Task]:
    """Each tool trains, then translates test2016. Its speed includes start-up and loading."""
    texts, thot = unpack(data, work), os.environ.get("THOT_PYTHON")
    if not thot:
        print("THOT_PYTHON is not set, and Thot is left out", file=sys.stderr)
    for language in ("de", "en"):
        lines = texts[f"train.{language}"][:_SMALL]
        (work / f"small.{language}").write_text("\n".join(lines) + "\n", "utf-8")
    dev = "--dev", "val.de", "val.en"
    _fidelign(work, "small", "--minutes", 0.5)  # compiles the kernels
    for size, corpus in ((_SMALL, "small"), (len(texts["train.de"]), "train")):
        runs = {"fidelign --dev": _fidelign(work, corpus, *dev)}
        if size == _SMALL:
            runs["fidelign"] = _fidelign(work, corpus)
            runs |= {"thot": _thot(work, thot)} if thot else {}
        yield f"train on {size:,}", [Result(name, "", run[0]) for name, run in runs.items()]
        yield "translate", [Result(name, run[1], run[2]) for name, run in runs.items()]


def _fidelign(work: Path, corpus: str, *options: object) -> tuple[Cost, str, Cost]:
    command = "train", f"{corpus}.de", f"{corpus}.en", "-o", "phrases", "--engine", "phrase"
    training = measure(*FIDELIGN, *command, *options, folder=work)
    return training, *_translate(work, *FIDELIGN, "translate", "phrases")


def _thot(work: Path, python: str) -> tuple[Cost, str, Cost]:
    config = work / "thot" / "smt.cfg"
    config.parent.mkdir(exist_ok=True)
    config.write_text("-tm tm/src_trg\n-lm lm/trg.lm\n")
    training = measure(python, "-c", _THOT, config, "small.de", "small.en", folder=work)
    return training, *_translate(work, python, "-c", _THOT, config)


def _translate(work: Path, *command: object) -> tuple[str, Cost]:
    source, output = work / "test.de", work / "phrases.out"
    cost = measure(*command, source=source, output=output, folder=work)
    bleu = evaluate(output, work / "test.en", "--lowercase")["bleu"]["score"]
    speed = len(source.read_text("utf-8").splitlines()) / cost.wall
    return f"BLEU {bleu:.2f}, {speed:,.0f} sentences a second", cost
