"""Align a manual, pretranslate its source, and count the paragraphs that come back right."""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from lxml import html

from benchmarks import manuals
from benchmarks.measure import FIDELIGN, Result, Task, is_installed, measure

# Its text, each look with its words, and whether it is in a navigation bar.
Paragraph = tuple[str, frozenset[tuple[str, str]], bool]
_IN_BAR = "boolean(ancestor::*[starts-with(@class, 'docnav') or starts-with(@class, 'nav')])"
_LOOKS = {"b": "strong", "i": "em", "tt": "code", "kbd": "code"}
_LOOKS |= {name: name for name in ("strong", "em", "code", "a", "sup", "sub", "u")}
_BLOCKS = "p | //li | //dt | //dd | //td | //th | //h1 | //h2 | //h3 | //h4 | //h5 | //div"
_WRITERS = {"docx": "docx", "odt": "odt", "md": "gfm-raw_html"}
_SCRIPT = """
import sys, pathlib, fidelign
memory, pages, out = fidelign.Memory(sys.argv[1]), *map(pathlib.Path, sys.argv[2:])
for page in pages.iterdir():
    memory.pretranslate(page, out / page.name)
"""


def manuals_back(data: Path, work: Path) -> Iterator[Task]:
    """Other formats than HTML are made with pandoc, which also reads the results."""
    handbook = [sorted(manuals.handbook(data, each).glob("*.html")) for each in ("en-US", "de-DE")]
    books = {
        "maint-guide fr": ("fr", [manuals.maint_guide(data, each) for each in ("en", "fr")]),
        "handbook de": ("de", handbook),
    }
    for name, (language, pages) in books.items():
        results = []
        for format in ["html", *_WRITERS] if is_installed("pandoc") else ["html"]:
            results.append(_round_trip(pages, language, format, work / f"{language}-{format}"))
        yield name, results


def _round_trip(pages: list[list[Path]], language: str, format: str, work: Path) -> Result:
    shutil.rmtree(work, ignore_errors=True)
    source, target, out = folders = work / "source", work / "target", work / "out"
    for folder, own in zip(folders, [*pages, []], strict=True):
        folder.mkdir(parents=True)
        for number, page in enumerate(own):
            if format == "html":
                shutil.copy(page, folder / f"{number}.html")
            else:
                measure("pandoc", page, "-t", _WRITERS[format], "-o", folder / f"{number}.{format}")
    measure(*FIDELIGN, "align", source, target, "--langs", "en", language, "-o", work / "a.tmx")
    measure(*FIDELIGN, "memory", "add", work / "memory", work / "a.tmx")
    cost = measure(sys.executable, "-c", _SCRIPT, work / "memory", source, out)
    # pandoc reads the lines of an ODT file's code as paragraphs. Code is never translated.
    listings = (pre.text_content() for page in pages[0] for pre in html.parse(page).iter("pre"))
    code = {" ".join(line.split()) for text in listings for line in text.splitlines()}
    judged = [
        each
        for page in source.iterdir()
        for each in judge(*(f / page.name for f in folders))
        if format != "odt" or each[0][0] not in code
    ]
    body = [got[:2] == wanted[:2] for own, wanted, got in judged if not own[2]]
    quality = f"{sum(body) / len(body):.1%} of {len(body):,} paragraphs"
    if len(body) < len(judged):
        right = sum(got[:2] == wanted[:2] for _, wanted, got in judged)
        quality += f", and {right / len(judged):.1%} with the navigation bars"
    return Result(f"fidelign, {format}", quality, cost)


def judge(*pages: Path) -> list[tuple[Paragraph, Paragraph, Paragraph]]:
    """Source, translation and result, where the first two have one structure and differ."""
    source, target, result = map(_paragraphs, pages)
    if len(source) != len(target):
        return []
    result = result if len(result) == len(source) else [("", frozenset(), False)] * len(source)
    return [each for each in zip(source, target, result, strict=True) if each[0][0] != each[1][0]]


def _paragraphs(page: Path) -> list[Paragraph]:
    if page.suffix != ".html":
        reader = _WRITERS[page.suffix[1:]].partition("-")[0]
        read = page.parent.with_name(f"{page.parent.name}.html")
        measure("pandoc", page, "-f", reader, "-s", "--metadata", "title=-", "-o", read)
        page = read
    found = []
    for block in html.parse(page).xpath(f"//{_BLOCKS}"):
        if not block.xpath(f".//{_BLOCKS.replace('| //', '| .//')} | .//pre | ancestor::pre"):
            looks = ((_LOOKS[each.tag], _text(each)) for each in block.iter(*_LOOKS))
            found += [
                (_text(block), frozenset(each for each in looks if each[1]), block.xpath(_IN_BAR))
            ] * bool(_text(block))
    return found


def _text(element: html.HtmlElement) -> str:
    return " ".join(element.text_content().replace("\u200b", "").split())
