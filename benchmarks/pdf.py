"""How many of the pairs from two HTML books come back when one side is the same book as PDF.

A book's chapters are joined in order into one HTML file, each without its navigation. A pair comes
back if both its sides have the same text. Three comparisons are reported:

- exact: any white space counts as one space, and as none beside Chinese or Japanese;
- typography aside: only letters and digits count, in any case;
- of the printed: the same, among the pairs whose words are in the PDF at all. The two editions
  word some things differently, such as cross-references. ``pdftotext -raw`` decides this.
"""

import re
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.measure import FIDELIGN, Result, Task, is_installed, measure

_CHAPTERS = {
    "debian-reference": "pr01 ch01 ch02 ch03 ch04 ch05 ch06 ch07 ch08 ch09 ch10 ch11 ch12 apa",
    "developers-reference": "scope new-maintainer developer-duties resources pkgs "
    "best-pkging-practices beyond-pkging l10n tools",
    "maint-guide": "start first modify dreq dother build checkit update upload advanced",
}
# The book, the language of the PDF and that of the HTML.
_TRIALS = [
    ("debian-reference", "en", "de"),
    ("developers-reference", "en", "de"),
    *(("maint-guide", *pair) for other in ("de", "ja") for pair in (("en", other), (other, "en"))),
]
_READ = """
import sys
from fidelign.formats.readers.pdf import read_pdf
read_pdf(sys.stdin.buffer.read(), "")
"""
_MAIN = "//*[@role='main'] | //body[not(//@role='main')]/div[not(starts-with(@class, 'nav'))]"
_BESIDE_UNSPACED = re.compile(
    r"(?<=[\u3000-\u9fff\uff00-\uffef]) | (?=[\u3000-\u9fff\uff00-\uffef])"
)


def pdf(data: Path, work: Path) -> Iterator[Task]:
    """The share of pairs that come back, and then the cost of reading alone."""
    share = data / "debian/usr/share"
    for book, printed, other in _TRIALS:
        file = _files(share, book, printed)[0]
        source, target = (_joined(share, book, language, work) for language in (printed, other))
        rest = target, "--langs", printed, other, "-o"
        measure(*FIDELIGN, "align", source, *rest, work / "html.tsv")
        cost = measure(*FIDELIGN, "align", file, *rest, work / "pdf.tsv")
        quality = _recovered(_pairs(work / "html.tsv"), _pairs(work / "pdf.tsv"), file)
        yield f"{book}: {printed} PDF, {other} HTML", [Result("fidelign", quality, cost)]
    file = _files(share, "debian-reference", "en")[0]
    results = [Result("fidelign", "", measure(sys.executable, "-c", _READ, source=file))]
    for peer, arguments in ("pdftotext", [file, "-"]), ("pdf2txt.py", [file]):
        if is_installed(peer):
            results.append(Result(peer, "", measure(peer, *arguments)))
    yield "Read debian-reference.en.pdf", results


def _files(share: Path, book: str, language: str) -> tuple[Path, list[Path]]:
    """The PDF and the chapters."""
    folder, pages, ending = share / book, "", f".{language}"
    if book == "developers-reference":
        folder, ending = folder / language.replace("en", ""), ""
    elif book == "maint-guide":
        folder, pages = share / "doc" / f"{book}-{language}".removesuffix("-en"), "html"
    chapters = [folder / pages / f"{name}{ending}.html" for name in _CHAPTERS[book].split()]
    return folder / f"{book}{ending}.pdf", chapters


def _joined(share: Path, book: str, language: str, work: Path) -> Path:
    from lxml import html

    parts = []
    for path in _files(share, book, language)[1]:
        for element in html.parse(path, html.HTMLParser(encoding="utf-8")).xpath(_MAIN):
            for contents in element.find_class("toc"):
                contents.drop_tree()
            parts.append(html.tostring(element, encoding="unicode"))
    joined = work / f"{book}.{language}.html"
    joined.write_text(f"<!DOCTYPE html><meta charset=utf-8>{''.join(parts)}", "utf-8")
    return joined


def _pairs(path: Path) -> list[list[str]]:
    return [line.split("\t")[:2] for line in path.read_text("utf-8").split("\n") if line]


def _exact(text: str) -> str:
    return _BESIDE_UNSPACED.sub("", " ".join(text.split()))


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()


def _recovered(wanted: list[list[str]], found: list[list[str]], file: Path) -> str:
    def share(pairs: list[list[str]], form: Callable[[str], str]) -> str:
        both = [Counter(tuple(map(form, pair)) for pair in each) for each in (pairs, found)]
        return f"{100 * (both[0] & both[1]).total() / len(pairs):.1f} %"

    quality = f"{len(wanted):,} pairs: {share(wanted, _exact)} exact, "
    quality += f"{share(wanted, _letters)} typography aside"
    if is_installed("pdftotext"):
        run = subprocess.run(["pdftotext", "-raw", file, "-"], capture_output=True, check=True)
        text = _letters(run.stdout.decode())
        printed = [pair for pair in wanted if _letters(pair[0]) in text]
        quality += f", {share(printed, _letters)} of the {len(printed):,} printed"
    return quality
