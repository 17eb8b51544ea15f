"""Real manuals: links between wrong paragraphs, untranslated prose, and time from folder to TMX."""

import random
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks import aligners, manuals
from benchmarks.measure import FIDELIGN, Cost, Result, Task, is_installed, measure
from fidelign.text.splitting import split_sentences

CUT = 0.3
# English words that French lacks. A target with two of them is taken to hold English prose.
ENGLISH = re.compile(
    r"(?<![\w/.-])(?:the|of|and|is|are|to|with|that|this|for|you|be|it|not)(?![\w/-])"
)


def paragraphs(data: Path, work: Path, languages: tuple[str, ...] = ("de", "ja")) -> Iterator[Task]:
    """maint-guide as one sentence a line, with nothing to show where paragraphs end."""
    aligners.warm_up(work)
    for language in languages:
        sides = [[], []]
        for pages in zip(
            *(manuals.maint_guide(data, each) for each in ("en", language)), strict=True
        ):
            texts = list(map(manuals.paragraphs, pages))
            if len(texts[0]) == len(texts[1]):  # so equal structure gives the true pairs
                sides = [own + new for own, new in zip(sides, texts, strict=True)]
        count = len(sides[0])
        cuts = {
            "whole": (),
            "30% cut at random": random.Random(0).sample(range(count), int(CUT * count)),
            "30% cut in one piece": range(count // 3, count // 3 + int(CUT * count)),
        }
        for name, cut in cuts.items():
            owners = _write_lines(sides, ("en", language), set(cut), work / "book")
            runs = {"fidelign": aligners.run_fidelign(work / "book", work / "fidelign", False)}
            if is_installed("hunalign"):
                runs["hunalign"] = aligners.run_hunalign(
                    work / "book", work / "hunalign", ["-utf", "-realign"]
                )
            yield (
                f"maint-guide {language}, {name}",
                [
                    Result(tool, _wrong(work / tool / "book.beads", owners), cost)
                    for tool, cost in runs.items()
                ],
            )


def handbook(data: Path, work: Path) -> Iterator[Task]:
    """English to French. hunalign is given the pages paired, as text, and split into sentences."""
    aligners.warm_up(work)
    folders = [manuals.handbook(data, each) for each in ("en-US", "fr-FR")]
    cost = measure(*FIDELIGN, "align", *folders, "-o", work / "handbook.tmx")
    measure(*FIDELIGN, "convert", work / "handbook.tmx", "-o", work / "handbook.tsv")
    targets = [
        row.split("\t")[1] for row in (work / "handbook.tsv").read_text("utf-8").splitlines()
    ]
    results = [Result("fidelign", _english(targets), cost)]
    if is_installed("hunalign"):
        cost, targets = Cost(), []
        for page in sorted(folders[0].glob("*.html")):
            sides = [manuals.paragraphs(folder / page.name) for folder in folders]
            _write_lines(sides, ("en", "fr"), set(), work / "book")
            cost += aligners.run_hunalign(work / "book", work / "hunalign", ["-utf", "-realign"])
            lines = (work / "book/book.tgt").read_text("utf-8").split("\n")
            targets += [
                " ".join(lines[n] for n in own) for _, own in _links(work / "hunalign/book.beads")
            ]
        results.append(Result("hunalign", _english(targets), cost))
    yield "handbook, folder to TMX", results


def batches(data: Path, work: Path) -> Iterator[Task]:
    """Ten times the documents, and one worker against two. Each copy has its own first line."""
    aligners.warm_up(work)
    for copies in (1, 10):
        shutil.rmtree(work / "copies", ignore_errors=True)
        folders = [work / "copies" / each for each in ("en-US", "fr-FR")]
        for folder in folders:
            for copy in range(copies):
                (folder / str(copy)).mkdir(parents=True)
                for page in manuals.handbook(data, folder.name).glob("*.html"):
                    text = page.read_bytes().replace(b"<body>", b"<body><p>%d</p>" % copy)
                    (folder / str(copy) / page.name).write_bytes(text)
        command = (*FIDELIGN, "align", *folders, "-o", work / "copies.tmx", "--threads")
        yield (
            f"handbook x {copies}",
            [Result(f"fidelign --threads {n}", "", measure(*command, n)) for n in (1, 2)],
        )


def _write_lines(
    sides: list[list[str]], languages: tuple[str, str], cut: set[int], folder: Path
) -> list[list[int]]:
    """Leave out the target's paragraphs in ``cut``. Returns each line's paragraph."""
    folder.mkdir(exist_ok=True)
    owners = []
    for texts, language, ending in zip(sides, languages, ("src", "tgt"), strict=True):
        kept = [(n, text) for n, text in enumerate(texts) if ending == "src" or n not in cut]
        lines = [(n, line) for n, text in kept for line in split_sentences(text, language)]
        (folder / f"book.{ending}").write_text("".join(f"{line}\n" for _, line in lines), "utf-8")
        owners.append([number for number, _ in lines])
    return owners


def _links(beads: Path) -> list[list[list[int]]]:
    rows = (row.split(":")[:2] for row in beads.read_text().splitlines())
    return [
        bead
        for row in rows
        if all(bead := [list(map(int, re.findall(r"\d+", own))) for own in row])
    ]


def _wrong(beads: Path, owners: list[list[int]]) -> str:
    """A link is wrong if its sides share no paragraph, and impure if they differ in any."""
    links = [
        [{own[n] for n in side} for own, side in zip(owners, bead, strict=True)]
        for bead in _links(beads)
    ]
    wrong = sum(source.isdisjoint(target) for source, target in links) / len(links)
    impure = sum(source != target for source, target in links) / len(links)
    return f"{wrong:.2%} wrong, {impure:.2%} impure, of {len(links):,} links"


def _english(targets: list[str]) -> str:
    share = sum(len(set(ENGLISH.findall(text.lower()))) >= 2 for text in targets) / len(targets)
    return f"{share:.2%} English in {len(targets):,} pairs"
