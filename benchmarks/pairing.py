"""Precision and recall of ``pair``: by content alone, and with names and links."""

import gzip
import random
import shutil
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path

from benchmarks import manuals
from benchmarks.measure import FIDELIGN, Result, Task, measure

Texts = list[tuple[list[str], list[str]]]  # each document's paragraphs, and its translation's
MISSING = 0.2  # of each side
TRANSLATED = 0.1  # of a page's long paragraphs: with less, it is no clear case either way


def handbook(data: Path, language: str, copies: bool = True) -> Texts:
    """Pages that are at least half translated. Without ``copies``, the rest of each is removed."""
    texts = []
    for page in sorted(manuals.handbook(data, "en-US").glob("*.html")):
        source, target = map(
            manuals.paragraphs, (page, manuals.handbook(data, language) / page.name)
        )
        if manuals.translated_share(source, target) >= 0.5:
            same = set() if copies else set(source) & set(target)
            texts.append(
                tuple([text for text in own if text not in same] for own in (source, target))
            )
    return texts


def apache_pages(data: Path, language: str) -> list[tuple[Path, Path]]:
    """The true pairs. A link to the English page is none, nor is a Portuguese page under en/."""
    root = manuals.apache(data)
    pages = [page for page in sorted((root / language).rglob("*.html")) if not page.is_symlink()]
    pairs = [(root / "en" / page.relative_to(root / language), page) for page in pages]
    return [pair for pair in pairs if manuals.stated_language(pair[0]) == "en"]


def apache(data: Path, language: str) -> Texts:
    return [tuple(map(manuals.paragraphs, pair)) for pair in apache_pages(data, language)]


def talks(data: Path, first: int, count: int) -> Texts:
    """English and Chinese, a talk to a document. The sides are cut into paragraphs differently."""
    columns = [_lines(data / f"translation/ted/train.{name}.gz") for name in ("talk", "en", "zh")]
    grouped = [list(rows) for _, rows in groupby(zip(*columns, strict=True), lambda row: row[0])]
    return [
        tuple(_regrouped([row[side] for row in rows], side + 2) for side in (1, 2))
        for rows in grouped[first : first + count]
    ]


def cut_up(folder: Path, beads: int) -> Texts:
    """A gold set in pieces of so many beads, each piece one paragraph."""
    texts = []
    for gold in sorted(folder.glob("*.gold")):
        lines = [gold.with_suffix(end).read_text("utf-8").split("\n") for end in (".src", ".tgt")]
        rows = [
            [
                list(map(int, side.strip("[]").replace(",", " ").split()))
                for side in row.split(":")[:2]
            ]
            for row in gold.read_text().split("\n")
            if row
        ]
        for start in range(0, len(rows) - beads + 1, beads):
            piece = rows[start : start + beads]
            texts.append(
                tuple(
                    [" ".join(lines[side][n] for row in piece for n in row[side])]
                    for side in (0, 1)
                )
            )
    return texts


def bible(data: Path) -> Texts:
    return cut_up(data / "sentences/bible/30k", 30)


Sets = dict[str, tuple[str, str, Callable[[Path], Texts]]]
DEV: Sets = {
    "handbook es": ("en", "es", lambda data: handbook(data, "es-ES")),
    "handbook zh-CN, no copies": ("en", "zh", lambda data: handbook(data, "zh-CN", False)),
    "handbook fa, no copies": ("en", "fa", lambda data: handbook(data, "fa-IR", False)),
    "Apache tr": ("en", "tr", lambda data: apache(data, "tr")),
    "Apache ko": ("en", "ko", lambda data: apache(data, "ko")),
    "300 talks, zh": ("en", "zh", lambda data: talks(data, 0, 300)),
    "40 talks, zh": ("en", "zh", lambda data: talks(data, 300, 40)),
    "mac/dev in 40 beads": ("zh", "en", lambda data: cut_up(data / "sentences/mac/dev", 40)),
    "textberg/dev in 12 beads": (
        "de",
        "fr",
        lambda data: cut_up(data / "sentences/textberg/dev", 12),
    ),
    "Bible in 30 verses, first half": ("en", "zh", lambda data: bible(data)[:460]),
}
TEST: Sets = {
    "handbook de": ("en", "de", lambda data: handbook(data, "de-DE")),
    "handbook ru, no copies": ("en", "ru", lambda data: handbook(data, "ru-RU", False)),
    "handbook ja, no copies": ("en", "ja", lambda data: handbook(data, "ja-JP", False)),
    "handbook ar, no copies": ("en", "ar", lambda data: handbook(data, "ar-MA", False)),
    "Apache fr": ("en", "fr", lambda data: apache(data, "fr")),
    "Apache ja": ("en", "ja", lambda data: apache(data, "ja")),
    "1,000 other talks, zh": ("en", "zh", lambda data: talks(data, 700, 1000)),
    "mac/test in 40 beads": ("zh", "en", lambda data: cut_up(data / "sentences/mac/test", 40)),
    "Bible in 30 verses, second half": ("en", "zh", lambda data: bible(data)[460:]),
}


def hide(texts: Texts, folder: Path, seed: int = 0) -> set[tuple[str, str]]:
    """Write both sides to one folder under random names, with some missing. Returns the pairs."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    chance, names = random.Random(seed), []
    for side in (0, 1):
        kept = chance.sample(range(len(texts)), round(len(texts) * (1 - MISSING)))
        names.append({n: folder / f"{chance.getrandbits(48):012x}.txt" for n in kept})
        for number, path in names[side].items():
            path.write_text("\n\n".join(texts[number][side]) + "\n", "utf-8")
    return {(str(path), str(names[1][n])) for n, path in names[0].items() if n in names[1]}


def by_content(data: Path, work: Path, sets: Sets = TEST) -> Iterator[Task]:
    for name, (source, target, make) in sets.items():
        gold = hide(make(data), work / "hidden")
        yield name, [_run([work / "hidden"], (source, target), gold, work)]


def by_names(data: Path, work: Path) -> Iterator[Task]:
    root = manuals.apache(data)
    for language in ("fr", "ja", "ko", "de", "zh-cn"):
        gold = {tuple(map(str, pair)) for pair in apache_pages(data, language)}
        yield f"Apache, all folders, {language}", [_run([root], ("en", language), gold, work)]
    for language in ("fr-FR", "ja-JP", "el-GR"):
        folders = [manuals.handbook(data, each) for each in ("en-US", language)]
        pairs = [(page, folders[1] / page.name) for page in folders[0].glob("*.html")]
        clear = [
            pair
            for pair in pairs
            if manuals.translated_share(*map(manuals.paragraphs, pair)) >= TRANSLATED
        ]
        gold, fair = ({tuple(map(str, pair)) for pair in own} for own in (clear, pairs))
        yield f"handbook {language}", [_run(folders, ("en", language), gold, work, fair)]


def _run(
    folders: list[Path], langs: tuple[str, str], gold: set, work: Path, fair: set = frozenset()
) -> Result:
    """A pair in ``fair`` is not wrong, and need not be found."""
    cost = measure(*FIDELIGN, "pair", *folders, "--langs", *langs, output=work / "pairs.tsv")
    found = {
        tuple(row.split("\t")[:2]) for row in (work / "pairs.tsv").read_text("utf-8").splitlines()
    }
    precision = len(found & (gold | fair)) / max(len(found), 1)
    quality = f"P {precision:.3f}, R {len(found & gold) / len(gold):.3f} of {len(gold)} pairs"
    return Result("fidelign", quality, cost)


def _lines(path: Path) -> list[str]:
    return gzip.decompress(path.read_bytes()).decode().removesuffix("\n").split("\n")


def _regrouped(lines: list[str], size: int) -> list[str]:
    return [" ".join(lines[at : at + size]) for at in range(0, len(lines), size)]
