"""Quality floors on public data. Run from the repository: python .ci/floors.py SHARED_FOLDER"""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from lxml import etree

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks import aligners, filtering, links, memory, pairing, translation
from benchmarks.measure import FIDELIGN, evaluate, measure

LEAST_F1 = {
    "textberg/test": 0.90,
    "mac/test": 0.92,
    "hu1984/test": 0.985,
    "bible/30k": 0.98,
    "damaged/abridged": 0.86,
    "damaged/excerpt": 0.86,
    "damaged/swapped-chapters": 0.89,
}
MOST_MEGABYTES = 600
LEAST_PHRASE_BLEU = 35
MOST_AER, LEAST_AUC = 0.06, 0.93
# Low enough for a machine of half the speed, far above a model that ignores its source.
MINUTES, LEAST_BLEU = 2, 30


def checks(shared: Path, work: Path) -> Iterator[tuple[str, bool]]:
    data = shared / "data"
    aligners.warm_up(work)
    for name, floor in LEAST_F1.items():
        gold, found = data / "sentences" / name, work / name
        cost = aligners.run_fidelign(gold, found, together=True)
        coarse = ["--coarse"] * name.startswith("bible")
        ours = evaluate(found, gold, *coarse)
        yield f"{name}: F1 {ours['strict']['f1']:.4f} >= {floor}", ours["strict"]["f1"] >= floor
        yield f"{name}: {cost.megabytes:.0f} MB < {MOST_MEGABYTES}", cost.megabytes < MOST_MEGABYTES
        scorer = [sys.executable, shared / "tools/score_beads.py", gold, found, "--json", *coarse]
        theirs = json.loads(subprocess.check_output(scorer))
        figures = ((ours[kind][n], theirs[f"{n}_{kind}"]) for kind in ours for n in ours[kind])
        yield f"{name}: the standard scorer agrees", all(abs(a - b) < 1e-9 for a, b in figures)

    talks = {"talks": pairing.DEV["40 talks, zh"]}
    [(_, [result])] = pairing.by_content(data, work, talks)
    precision, recall = figures_in(result.quality)[:2]
    yield f"talks paired by content: {result.quality}", precision == 1 and recall >= 0.9
    aer, _ = links.run_fidelign(data / "words" / links.HANSARDS, 10_000, work)
    yield f"Hansards, 10k: AER {aer:.2%} <= {MOST_AER:.0%}", aer <= MOST_AER
    _, [result] = next(filtering.labels(data, work, ("cs",), ((),)))
    yield f"ParaCrawl en-cs: {result.quality}", figures_in(result.quality)[0] >= LEAST_AUC

    stored, found = work / "en-fr.memory", work / "plain.jsonl"
    measure(*FIDELIGN, "memory", "add", stored, data / "memory/en-fr.tsv.gz")
    queries = "--queries", data / "memory/en-fr.queries.tsv", "--plain", "--json"
    measure(*FIDELIGN, "memory", "search", stored, *queries, output=found)
    lines = found.read_text("utf-8").splitlines()
    wrong = memory.wrong_answers(data, lines)
    yield f"memory: {wrong} of {len(lines)} answers wrong", len(lines) == 2000 and not wrong

    translation.unpack(data, work)
    measure(
        *FIDELIGN,
        "train",
        "train.de",
        "train.en",
        "-o",
        "phrases",
        "--engine",
        "phrase",
        folder=work,
    )
    measure(*FIDELIGN, "translate", "phrases", "val.de", "-o", "val.out", folder=work)
    bleu = evaluate(work / "val.out", work / "val.en")["bleu"]["score"]
    yield f"phrase engine: dev BLEU {bleu:.1f} >= {LEAST_PHRASE_BLEU}", bleu >= LEAST_PHRASE_BLEU

    measure(*FIDELIGN, "align", "book.de", "book.en", "-o", "corpus.tmx", folder=work)
    tree = etree.parse(work / "corpus.tmx")
    yield "the TMX is valid", etree.DTD(data / "formats/tmx14/tmx14.dtd").validate(tree)
    units = len(tree.findall("body/tu"))
    yield f"Multi30k as running text: {units:,} pairs >= 27,000", units >= 27_000

    measure(
        *FIDELIGN,
        "train",
        "corpus.tmx",
        "-o",
        "model",
        "--engine",
        "neural",
        "--minutes",
        MINUTES,
        folder=work,
    )
    measure(*FIDELIGN, "translate", "model", "val.de", "-o", "val.out", folder=work)
    bleu = evaluate(work / "val.out", work / "val.en")["bleu"]["score"]
    yield f"{MINUTES} minutes of training: dev BLEU {bleu:.1f} >= {LEAST_BLEU}", bleu >= LEAST_BLEU


def figures_in(quality: str) -> list[float]:
    return list(map(float, re.findall(r"\d+\.\d+", quality)))


def main() -> None:
    failures = 0
    with tempfile.TemporaryDirectory() as work:
        for description, passed in checks(Path(sys.argv[1]).resolve(), Path(work)):
            print("ok    " if passed else "FAILED", description, flush=True)
            failures += not passed
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()
