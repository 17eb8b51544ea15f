"""Memory and engine together, on software strings from packages that the memory does not hold."""

import json
import random
import statistics
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import FIDELIGN, Cost, Result, Task, measure
from benchmarks.memory import read_rows

HELD_OUT = ("apt", "bash", "dolphin", "konsole", "mc-data", "nautilus-data", "okular")
HELD_OUT += ("pidgin-data", "rhythmbox-data", "grub-common")


def on_queries(data: Path, work: Path) -> Iterator[Task]:
    """The test: 2,000 queries, and the whole memory."""
    rows = list(read_rows(data / "memory/en-fr.tsv.gz"))
    yield from _compared(rows, list(read_rows(data / "memory/en-fr.queries.tsv")), work / "hybrid")


def on_held_out(data: Path, work: Path) -> Iterator[Task]:
    """What the hybrid's constants were chosen on: ten whole packages, then strings of any."""
    rows = list(read_rows(data / "memory/en-fr.tsv.gz"))
    held = [row for row in rows if row[2] in HELD_OUT and len(row[0].split()) >= 3]
    kept = [row for row in rows if row[2] not in HELD_OUT]
    yield from _compared(kept, held, work / "hybrid-packages")
    long = [n for n, row in enumerate(kept) if len(row[0].split()) >= 3]
    chosen = set(random.Random(1).sample(long, 5000))
    rest = [row for n, row in enumerate(kept) if n not in chosen]
    yield from _compared(rest, [kept[n] for n in sorted(chosen)], work / "hybrid-strings")


def _compared(corpus: list[list[str]], queries: list[list[str]], work: Path) -> Iterator[Task]:
    """A model that is already in the work folder is used again."""
    import sacrebleu

    work.mkdir(exist_ok=True)
    pairs, sources, memory, model = (work / name for name in ("a.tsv", "q.txt", "memory", "model"))
    pairs.write_text("".join(f"{row[0]}\t{row[1]}\n" for row in corpus), "utf-8")
    sources.write_text("".join(f"{row[0]}\n" for row in queries), "utf-8")
    measure(*FIDELIGN, "memory", "add", memory, pairs, "--langs", "en", "fr")
    if not model.exists():
        cost = measure(
            *FIDELIGN, "train", pairs, "-o", model, "--engine", "phrase", "--langs", "en", "fr"
        )
        yield "training", [Result("fidelign", f"{len(corpus):,} pairs", cost)]

    def run(*command: object) -> tuple[list, Cost]:
        cost = measure(*FIDELIGN, *command, "--json", output=work / "out.jsonl")
        return list(map(json.loads, (work / "out.jsonl").read_text("utf-8").splitlines())), cost

    matches, searching = run(
        "memory", "search", memory, "--queries", sources, "--min", 50, "--details"
    )
    engine, alone = run("translate", model, sources)
    hybrid, together = run("translate", model, sources, "--memory", memory)
    systems = {
        "fidelign, the match as stored": (
            [own[0]["stored"] if own else "" for own in matches],
            searching,
        ),
        "fidelign, with values carried": (
            [own[0]["target"] if own else "" for own in matches],
            searching,
        ),
        "fidelign, the engine": ([each["text"] for each in engine], alone),
        "fidelign, the hybrid": ([each["text"] for each in hybrid], together),
    }
    scores = [own[0]["score"] if own else 0 for own in matches]
    for low, high in (
        (0, 100),
        (70, 99),
        (100, 100),
        (95, 99),
        (85, 94),
        (75, 84),
        (70, 74),
        (60, 69),
        (50, 59),
    ):
        chosen = [n for n, score in enumerate(scores) if low <= score <= high]
        if not chosen:
            continue
        references = [[queries[n][1] for n in chosen]]
        results = []
        for name, (texts, cost) in list(systems.items())[0 if low else 2 :]:
            bleu = sacrebleu.corpus_bleu([texts[n] for n in chosen], references, lowercase=True)
            results.append(Result(name, f"BLEU {bleu.score:.1f}", cost))
        yield f"{len(chosen)} queries, {low} to {high}%", results
    for origin in ("repaired", "engine"):
        own = [
            (each, row[1])
            for each, row in zip(hybrid, queries, strict=True)
            if each.get("origin") == origin
        ]
        chrf = [sacrebleu.sentence_chrf(each["text"], [text]).score / 100 for each, text in own]
        said = [each["confidence"] for each, _ in own]
        means = f"confidence {statistics.mean(said):.2f}, chrF {statistics.mean(chrf):.2f}"
        quality = f"{means}, correlation {statistics.correlation(said, chrf):.2f}"
        yield f"{len(own)} from {origin}", [Result("fidelign", quality, together)]
