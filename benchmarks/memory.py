"""The translation memory: import, time for each query, and the exact answers."""

import gzip
import json
import random
import re
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import FIDELIGN, Result, Task, is_installed, measure

PEER = "FuzzyMatch-cli"  # SYSTRAN's
REPLACED = 1 / 3  # the share of words that differ in each copy of the large memory


def searching(data: Path, work: Path) -> Iterator[Task]:
    """217,217 units and 2,000 queries."""
    yield from _tasks("memory", data / "memory/en-fr.tsv.gz", data, work)
    output, queries = work / "plain.jsonl", data / "memory/en-fr.queries.tsv"
    command = "memory", "search", work / "en-fr.memory", "--queries", queries, "--plain", "--json"
    cost = measure(*FIDELIGN, *command, output=output)
    wrong = wrong_answers(data, output.read_text("utf-8").splitlines())
    yield "--plain", [Result("fidelign", f"{wrong} queries differ from the exact answer", cost)]


def scaling(data: Path, work: Path) -> Iterator[Task]:
    """The memory and nine copies, with words replaced by others that are drawn from it."""
    chance, rows = random.Random(0), [row[:2] for row in read_rows(data / "memory/en-fr.tsv.gz")]
    words = [[word for row in rows[::7] for word in row[side].split()] for side in (0, 1)]
    with (work / "large.tsv").open("w", encoding="utf-8") as stream:
        for share in [0] + [REPLACED] * 9:
            for row in rows:
                sides = (
                    " ".join(
                        chance.choice(pool) if chance.random() < share else w for w in text.split()
                    )
                    for text, pool in zip(row, words, strict=True)
                )
                print(*sides, sep="\t", file=stream)
    yield from _tasks("ten times the memory", work / "large.tsv", data, work)


def wrong_answers(data: Path, lines: list[str]) -> int:
    """How many queries lack the reference's matches, in its order and with its scores."""
    sources, expected = (
        [row[0] for row in read_rows(data / "memory/en-fr.tsv.gz")],
        defaultdict(list),
    )
    for query, unit, score in read_rows(data / "memory/en-fr.top5.tsv"):
        expected[int(query)].append((sources[int(unit)], 100 * float(score)))
    wrong = 0
    for number, line in enumerate(lines):
        found, wanted = json.loads(line), expected[number]
        wrong += len(found) != len(wanted) or any(
            match["source"] != source or abs(match["score"] - score) > 0.01
            for match, (source, score) in zip(found, wanted, strict=True)
        )
    return wrong


def _tasks(name: str, corpus: Path, data: Path, work: Path) -> Iterator[Task]:
    memory, queries, said = work / "en-fr.memory", work / "queries.txt", work / "said.txt"
    texts = [row[0] for row in read_rows(data / "memory/en-fr.queries.tsv")]
    queries.write_text("\n".join(texts) + "\n", "utf-8")
    memory.unlink(missing_ok=True)
    cost = measure(*FIDELIGN, "memory", "add", memory, corpus, "--langs", "en", "fr")
    speed = f"{sum(1 for _ in read_rows(corpus)) / cost.wall:,.0f} units/s"
    imports = [Result("fidelign", f"{speed}, {memory.stat().st_size / 1e6:.0f} MB on disk", cost)]
    cost = measure(sys.executable, "-m", __name__, memory, queries, output=said)
    searches = [Result("fidelign", said.read_text().strip(), cost)]
    single = [Result("fidelign", "", measure(*FIDELIGN, "memory", "search", memory, texts[0]))]
    if is_installed(PEER):
        sources = work / "sources.txt"
        with sources.open("w", encoding="utf-8") as stream:
            stream.writelines(f"{row[0]}\n" for row in read_rows(corpus))
        imports.append(Result(PEER, "sources alone", measure(PEER, "-c", sources)))
        match = PEER, "-i", f"{sources}.fmi", "-a", "match", "-f", 0.7, "-n", 5, "-N", 1
        cost = measure(*match, "--ml", 2, "--mr", 0, source=queries, messages=said)
        seconds = float(re.findall(r"Done\tELAPSE\t([\d.]+)", said.read_text())[0])
        searches.append(Result(PEER, f"mean {1000 * seconds / len(texts):.3f} ms", cost))
        (work / "one.txt").write_text(texts[0] + "\n", "utf-8")
        single.append(Result(PEER, "", measure(*match, source=work / "one.txt")))
    yield from zip(
        (f"{name}, {part}" for part in ("import", "queries", "one query")),
        (imports, searches, single),
        strict=True,
    )


def read_rows(path: Path) -> Iterator[list[str]]:
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rt", encoding="utf-8", newline="\n") as stream:
        yield from (line.removesuffix("\n").split("\t") for line in stream)


def _time_queries(path: str, queries: str) -> None:
    """One call for each query, each asked once, with nothing read beforehand."""
    from fidelign import Memory

    memory, times = Memory(path), []
    for (text,) in read_rows(Path(queries)):
        started = time.perf_counter()
        memory.search(text)
        times.append(1000 * (time.perf_counter() - started))
    mean, p99 = statistics.mean(times), statistics.quantiles(times, n=100)[-1]
    print(f"mean {mean:.3f} ms, median {statistics.median(times):.3f}, p99 {p99:.2f}")


if __name__ == "__main__":
    _time_queries(*sys.argv[1:])
