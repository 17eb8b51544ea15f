"""OpenDocument text, as LibreOffice writes it."""

from collections.abc import Iterator

from fidelign.core.content import Content, Kind
from fidelign.core.errors import InputError
from fidelign.formats.archives import Archive, encrypted
from fidelign.formats.readers.runs import (
    MONOSPACED,
    Format,
    Look,
    Paragraph,
    Style,
    Styles,
    is_contents,
    run_formats,
    settle_kind,
    to_blocks,
)
from fidelign.formats.xml import Element, local_name

_TEXT, _STYLE, _DRAW = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("text", "style", "drawing")
)
_MANIFEST = "META-INF/manifest.xml"
_UNSEEN = {
    *("annotation", "tracked-changes", "forms", "script", "covered-table-cell"),
    *("number", "ruby-text", "page-number", "page-count"),
    *("table-of-content", "alphabetical-index", "illustration-index", "table-index"),
    *("object-index", "user-index", "bibliography-source"),
}


def read_odt(data: bytes, name: str) -> Content:
    """The body with all changes accepted, then its notes in the order of their marks."""
    archive = Archive(data, name, "ODT")
    if _MANIFEST in archive and b"encryption-data" in archive.read(_MANIFEST):
        raise encrypted(name)
    root = archive.parse("content.xml")
    body = root.find("{*}body/{*}text")
    if body is None:
        held = next((local_name(each.tag) for each in root.iterfind("{*}body/*")), "empty file")
        raise InputError(f"{name} is an OpenDocument {held}, not a text")
    shared = archive.parse("styles.xml").findall("{*}styles/*") if "styles.xml" in archive else []
    reader = _Reader(Styles(dict(_styles([*shared, *root.iterfind("{*}automatic-styles/*")]))))
    reader.blocks(body, "paragraph")
    for note in reader.notes:
        reader.blocks(note, "footnote")
    return Content(to_blocks(reader.paragraphs))


def _styles(elements: list[Element]) -> Iterator[tuple[str, Style]]:
    """Each by its family and name. An automatic style goes by the name of its parent."""
    for style in elements:
        if style.tag != f"{_STYLE}style":
            continue
        given = _attributes(style)
        family, name, parent = (
            given.get(key, "") for key in ("family", "name", "parent-style-name")
        )
        shown = given.get("display-name") or name.replace("_20_", " ")
        named = next(style.iterancestors("{*}automatic-styles"), None) is None
        look = _look(_attributes(style.find(f"{_STYLE}text-properties")))
        kind: Kind | None = "heading" if given.get("default-outline-level") else None
        inherited = f"{family} {parent}" if parent else None
        yield f"{family} {name}", Style(shown if named else "", inherited, look, kind)


def _look(properties: dict[str, str]) -> Look:
    look = {}
    for name, value in properties.items():
        if name == "font-weight":
            look["bold"] = value in ("bold", "600", "700", "800", "900")
        elif name == "font-style":
            look["italic"] = value != "normal"
        elif name in ("text-underline-style", "text-line-through-style"):
            look["underline" if "underline" in name else "strike"] = value != "none"
        elif name in ("font-name", "font-family"):
            look["code"] = bool(MONOSPACED.search(value.rstrip("0123456789")))
        elif name == "text-position":
            look["subscript"] = value.startswith(("sub", "-"))
            look["superscript"] = not value.startswith(("sub", "-", "0"))
        elif name == "background-color":
            look["mark"] = value.lower() not in ("transparent", "#ffffff")
        elif name == "display":
            look["hidden"] = value == "none"
        elif name in ("color", "font-variant", "text-transform"):
            look["styled"] = True
    return look


def _attributes(element: Element | None) -> dict[str, str]:
    return {} if element is None else {local_name(key): value for key, value in element.items()}


class _Reader:
    def __init__(self, styles: Styles) -> None:
        self.paragraphs: list[Paragraph] = []
        self.notes: list[Element] = []
        self._styles = styles

    def blocks(self, parent: Element, kind: Kind) -> None:
        """The paragraphs below an element."""
        for child in parent:
            name = local_name(child.tag)
            if name in ("p", "h"):
                self._paragraph(child, "heading" if name == "h" else None, kind)
            elif name in ("list-item", "table-cell"):
                self.blocks(child, settle_kind("cell" if name == "table-cell" else "item", kind))
            elif name not in _UNSEEN and child.get(f"{_TEXT}display") != "none":
                self.blocks(child, kind)

    def _paragraph(self, element: Element, own: Kind | None, outer: Kind) -> None:
        style = self._styles[f"paragraph {element.get(f'{_TEXT}style-name')}"]
        paragraph, drawings = Paragraph(settle_kind(own or style.kind, outer)), list[Element]()
        self.paragraphs.append(paragraph)
        hidden = element.iter(f"{_TEXT}hidden-paragraph")
        if is_contents(style) or any(each.get(f"{_TEXT}is-hidden") == "true" for each in hidden):
            return
        self._inline(element, paragraph, style.look, Style("", None, {}), [], drawings)
        for drawing in drawings:
            self.blocks(drawing, "paragraph")

    def _inline(
        self,
        parent: Element,
        into: Paragraph,
        base: Look,
        style: Style,
        links: list[Format],
        drawings: list[Element],
    ) -> None:
        hidden = style.look.get("hidden", base.get("hidden"))
        formats = run_formats(style, style.look, base, links)
        into.add(None if hidden else parent.text, formats)
        for child in parent:
            name = local_name(child.tag)
            if name == "span":
                own = self._styles[f"text {child.get(f'{_TEXT}style-name')}"]
                inner = Style(own.name or style.name, None, {**style.look, **own.look})
                self._inline(child, into, base, inner, links, drawings)
            elif hidden or name in _UNSEEN or child.get(f"{_TEXT}is-hidden") == "true":
                pass
            elif str(child.tag).startswith(_DRAW):
                if any(len(each) or each.text for each in child.iter(f"{_TEXT}p", f"{_TEXT}h")):
                    drawings.append(child)
                else:
                    into.mark("image")
            elif name == "note":
                self.notes += child.iterchildren(f"{_TEXT}note-body")
                into.mark("footnote")
            elif name == "line-break":
                into.mark("break")
            elif name in ("s", "tab"):
                into.add(" ", formats)
            else:
                link = [("link", _attributes(child).get("href", ""))] if name == "a" else links
                self._inline(child, into, base, style, link, drawings)
            into.add(None if hidden else child.tail, formats)
