"""Debian's translated manuals as benchmark material, read without the product's readers."""

from pathlib import Path

from lxml import etree, html

_BLOCKS = ("p", "div", "li", "dt", "dd", "td", "th", "pre", "h1", "h2", "h3", "h4", "h5", "h6")
_BREAK = "\ue000"


def handbook(data: Path, language: str) -> Path:
    """The folder of one language, such as fr-FR."""
    return data / "debian/usr/share/doc/debian-handbook/html" / language


def apache(data: Path) -> Path:
    """The manual, with a folder for each language."""
    return data / "debian/usr/share/doc/apache2-doc/manual"


def maint_guide(data: Path, language: str) -> list[Path]:
    """The chapters, in their order."""
    folder = data / f"debian/usr/share/doc/maint-guide{'' if language == 'en' else f'-{language}'}"
    names = "start first modify dreq dother build checkit update upload advanced".split()  # noqa: SIM905
    return [folder / f"html/{name}.{language}.html" for name in names]


def paragraphs(page: Path) -> list[str]:
    """All the visible text, navigation included, cut wherever a block starts or ends."""
    body = html.parse(page).getroot().body
    etree.strip_elements(body, "script", "style", with_tail=False)
    for element in body.iter(*_BLOCKS):
        element.text, element.tail = _BREAK + (element.text or ""), _BREAK + (element.tail or "")
    pieces = (" ".join(piece.split()) for piece in body.text_content().split(_BREAK))
    return list(filter(None, pieces))


def stated_language(page: Path) -> str:
    """What the page says that it is in."""
    return html.parse(page).getroot().get("lang", "")


def translated_share(source: list[str], target: list[str]) -> float:
    """The share of the target's long paragraphs whose start is not one of the source's."""
    starts = {text[:40] for text in source}
    long = [text for text in target if len(text.encode()) >= 80]
    return sum(text[:40] not in starts for text in long) / max(len(long), 1)
