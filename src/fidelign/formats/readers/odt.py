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
_PLAIN = Style("", None, {})
_MANIFEST = "META-INF/manifest.xml"
_INDEXES = {
    *("table-of-content", "alphabetical-index", "illustration-index", "table-index"),
    *("object-index", "user-index"),
}
_UNSEEN = {
    *("annotation", "tracked-changes", "forms", "script", "covered-table-cell"),
    *("number", "ruby-text", "page-number", "page-count", "bibliography-source"),
    *_INDEXES,
}


def read_odt(data: bytes, name: str) -> Content:
    """The body with all changes accepted, then its notes in the order of their marks."""
    return Content(to_blocks(OdtReader(data, name).paragraphs))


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


class OdtReader:
    """Reads the body and its notes into ``paragraphs``. ``roots`` are the parsed members."""

    def __init__(self, data: bytes, name: str) -> None:
        archive = self.archive = Archive(data, name, "ODT")
        if _MANIFEST in archive and b"encryption-data" in archive.read(_MANIFEST):
            raise encrypted(name)
        root = archive.parse("content.xml")
        body = root.find("{*}body/{*}text")
        if body is None:
            held = next((local_name(each.tag) for each in root.iterfind("{*}body/*")), "empty file")
            raise InputError(f"{name} is an OpenDocument {held}, not a text")
        self.paragraphs: list[Paragraph] = []
        self.roots = {"content.xml": root}
        self.shared: list[Element] = []  # the styles that have names
        if "styles.xml" in archive:
            self.roots["styles.xml"] = archive.parse("styles.xml")
            self.shared = self.roots["styles.xml"].findall("{*}styles/*")
        self._styles = self._styles_in(root)
        self._notes: list[Element] = []
        self._entries: list[Element] = []  # of tables of contents and indexes
        self._blocks(body, "paragraph")
        for note in self._notes:
            self._blocks(note, "footnote")

    def read_rest(self) -> None:
        """Add what is not the document's own prose: tables of contents, headers and footers."""
        for element in self._entries:
            entry = Paragraph(elements=[element])
            self._inline(element, entry, self._style_of(element).look, _PLAIN, [], [])
            self.paragraphs.append(entry.as_entry())
        if (root := self.roots.get("styles.xml")) is not None:
            self._styles = self._styles_in(root)
            for page in root.iterfind("{*}master-styles/{*}master-page"):
                self._blocks(page, "paragraph")

    def _styles_in(self, root: Element) -> Styles:
        return Styles(dict(_styles([*self.shared, *root.iterfind("{*}automatic-styles/*")])))

    def _style_of(self, paragraph: Element) -> Style:
        return self._styles[f"paragraph {paragraph.get(f'{_TEXT}style-name')}"]

    def _blocks(self, parent: Element, kind: Kind) -> None:
        """The paragraphs below an element."""
        for child in parent:
            name = local_name(child.tag)
            if name in ("p", "h"):
                self._paragraph(child, "heading" if name == "h" else None, kind)
            elif name in ("list-item", "table-cell"):
                self._blocks(child, settle_kind("cell" if name == "table-cell" else "item", kind))
            elif name in _INDEXES:
                self._entries += child.iter(f"{_TEXT}p", f"{_TEXT}h")
            elif name not in _UNSEEN and child.get(f"{_TEXT}display") != "none":
                self._blocks(child, kind)

    def _paragraph(self, element: Element, own: Kind | None, outer: Kind) -> None:
        style, drawings = self._style_of(element), list[Element]()
        paragraph = Paragraph(settle_kind(own or style.kind, outer), [], [element])
        self.paragraphs.append(paragraph)
        hidden = element.iter(f"{_TEXT}hidden-paragraph")
        if any(each.get(f"{_TEXT}is-hidden") == "true" for each in hidden):
            return
        if is_contents(style):
            self._entries.append(element)
            return
        self._inline(element, paragraph, style.look, _PLAIN, [], drawings)
        for drawing in drawings:
            self._blocks(drawing, "paragraph")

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
        # Direct formatting is merged into the style, but bold or italic is never a link's own.
        usual = {name: True for name in ("underline", "styled") if style.look.get(name)}
        formats = run_formats(Style(style.name, None, usual), style.look, base, links)
        into.add(None if hidden else parent.text, formats, parent)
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
                    into.mark("image", child)
            elif name == "note":
                self._notes += child.iterchildren(f"{_TEXT}note-body")
                into.mark("footnote", child)
            elif name == "line-break":
                into.mark("break", child)
            elif name in ("s", "tab"):
                into.add(" ", formats, child)
            else:
                link = [("link", _attributes(child).get("href", ""))] if name == "a" else links
                self._inline(child, into, base, style, link, drawings)
            into.add(None if hidden else child.tail, formats, child, True)
