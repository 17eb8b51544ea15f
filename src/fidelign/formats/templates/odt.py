"""OpenDocument texts, given back with other text in their paragraphs."""

import re
from collections.abc import Iterable
from copy import deepcopy
from itertools import count

from lxml.etree import SubElement

from fidelign.core.content import Block
from fidelign.core.drafts import Doubt, Draft, Template
from fidelign.formats.readers.odt import OdtReader
from fidelign.formats.readers.runs import Paragraph
from fidelign.formats.templates.office.pieces import STYLE, Path, Pieces, Properties, Wrapper
from fidelign.formats.templates.office.placing import (
    Edge,
    Item,
    Placement,
    Vocabulary,
    is_unchanged,
)
from fidelign.formats.templates.office.scripts import (
    has_right_to_left,
    script_class,
)
from fidelign.formats.templates.office.template import AUTHOR, OfficeTemplate, comment_lines
from fidelign.formats.xml import FORBIDDEN, XML, Element, local_name
from fidelign.text.codes import is_right_to_left, subtags

_OFFICE, _TEXT, _STYLE, _FO = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "text", "style", "xsl-fo-compatible")
)
_DC = "http://purl.org/dc/elements/1.1/"
_TAGGED = {
    "bold": (f"{_FO}font-weight", f"{_STYLE}font-weight-asian", f"{_STYLE}font-weight-complex"),
    "italic": (f"{_FO}font-style", f"{_STYLE}font-style-asian", f"{_STYLE}font-style-complex"),
    "underline": (f"{_STYLE}text-underline-style",),
    "strike": (f"{_STYLE}text-line-through-style", f"{_STYLE}text-line-through-type"),
    "mark": (f"{_FO}background-color",),
    "superscript": (f"{_STYLE}text-position",),
    "subscript": (f"{_STYLE}text-position",),
    "code": (f"{_STYLE}font-name", f"{_FO}font-family"),
}
_UNTAGGED = "color", "font-size", "font-variant", "text-transform", "text-shadow", "border"
_VOCABULARY = Vocabulary(
    _TAGGED,
    (STYLE, *(names[0] for names in _TAGGED.values()), *(_FO + name for name in _UNTAGGED)),
)
_TWINNED = "font-weight", "font-style", "font-size"  # of which each class of script has its own
_SIDES = {"start": "right", "left": "right", "end": "left", "right": "left"}  # and their opposites
_SPACING = re.compile(r"(\t|\n|(?<= ) +)")
_ELEMENTS = {"\t": "tab", "\n": "line-break"}


def open_odt(data: bytes, name: str) -> Template:
    """The reader's blocks, then the tables of contents, the headers and the footers."""
    return _Odt(OdtReader(data, name))


class _AutomaticStyles:
    """A member's automatic styles, which are its direct formatting."""

    def __init__(self, root: Element, shared: list[Element]) -> None:
        holder = root.find(f"{_OFFICE}automatic-styles")
        if holder is None:
            holder = root.makeelement(f"{_OFFICE}automatic-styles")
            root[-1].addprevious(holder)  # the body or the master styles
        self._holder = holder
        self._own, self._shared = _by_name(holder), _by_name(shared)
        taken = {name for _, name in self._own}
        prefix = "M" * (local_name(root.tag) == "document-styles")
        self._names = (name for n in count(1) if (name := f"{prefix}Fidelign{n}") not in taken)
        self._made: dict[object, str] = {}

    def inside(self, span: Element, outer: Properties) -> Properties:
        """The properties of a span's text. Those of nested spans add up, as do their styles."""
        name, own = span.get(f"{_TEXT}style-name"), {}
        if (style := self._own.get(("text", name))) is not None:
            name = style.get(f"{_STYLE}parent-style-name")
            own = {k: v for each in style.iterfind("{*}text-properties") for k, v in each.items()}
        names = filter(None, [outer.get(STYLE), name, span.get(f"{_TEXT}class-names")])
        if styles := " ".join(names):
            own[STYLE] = styles
        return {**outer, **own}

    def for_text(self, properties: Properties) -> str:
        """The name of a style with these properties."""
        key = frozenset(properties.items())
        if key not in self._made:
            style = self._add(key, self._new("text", None))
            SubElement(style, f"{_STYLE}text-properties", dict(properties))
        return self._made[key]

    def turned(self, name: str | None, is_rtl: bool) -> str:
        """The name of a paragraph style like this one, with a direction."""
        if (key := (name, is_rtl)) not in self._made:
            own = self._own.get(("paragraph", name))
            style = self._add(key, self._new("paragraph", name) if own is None else deepcopy(own))
            if (properties := style.find(f"{_STYLE}paragraph-properties")) is None:
                style.insert(0, properties := style.makeelement(f"{_STYLE}paragraph-properties"))
            properties.set(f"{_STYLE}writing-mode", "rl-tb" if is_rtl else "lr-tb")
            # LibreOffice aligns to the same side whatever the direction.
            side = _SIDES.get(self._inherited(name, f"{_FO}text-align") or "start")
            if side and is_rtl != self._inherited(name, f"{_STYLE}writing-mode").startswith("rl"):
                properties.set(f"{_FO}text-align", side)
        return self._made[key]

    def _inherited(self, name: str | None, attribute: str) -> str:
        style, seen = self._own.get(("paragraph", name), self._shared.get(("paragraph", name))), []
        while style is not None and style not in seen:
            seen.append(style)
            for properties in style.iterfind(f"{_STYLE}paragraph-properties[@{attribute}]"):
                return properties.get(attribute, "")
            parent = style.get(f"{_STYLE}parent-style-name")
            style = self._shared.get(("paragraph", parent))  # with no name, the default style
        return ""

    def _new(self, family: str, parent: str | None) -> Element:
        style = self._holder.makeelement(f"{_STYLE}style", {f"{_STYLE}family": family})
        if parent:
            style.set(f"{_STYLE}parent-style-name", parent)
        return style

    def _add(self, key: object, style: Element) -> Element:
        self._made[key] = next(self._names)
        style.set(f"{_STYLE}name", self._made[key])
        self._holder.append(style)
        return style


class _Odt(OfficeTemplate):
    def __init__(self, reader: OdtReader) -> None:
        reader.read_rest()
        super().__init__(reader.archive, reader.roots, reader.paragraphs)
        self._shared = reader.shared
        self._by_root: dict[Element, _AutomaticStyles] = {}
        taken = {
            each.get(f"{_OFFICE}name")
            for root in reader.roots.values()
            for each in root.iter(f"{_OFFICE}annotation")
        }
        self._names = (name for n in count(1) if (name := f"{AUTHOR}{n}") not in taken)
        self._annotations: dict[Doubt, str] = {}
        self._is_translated = True  # of the paragraph in hand

    def _rewrite(self, block: Block, paragraph: Paragraph, draft: Draft) -> None:
        (element,) = paragraph.elements
        if (root := element.getroottree().getroot()) not in self._by_root:
            self._by_root[root] = _AutomaticStyles(root, self._shared)
        self._styles, self._is_translated = self._by_root[root], not is_unchanged(block, draft)
        pieces = Pieces(block, paragraph)
        self._take_apart(element, pieces, (), {})
        element.text, element[:] = None, []
        self._write(Placement(block, draft, pieces.found, _VOCABULARY).items(), element)
        is_rtl = is_right_to_left(self._language)
        was_rtl = has_right_to_left(block.text) and not has_right_to_left(draft.text)
        if self._is_translated and (is_rtl or was_rtl):
            style = self._styles.turned(element.get(f"{_TEXT}style-name"), is_rtl)
            element.set(f"{_TEXT}style-name", style)

    def _take_apart(
        self, parent: Element, pieces: Pieces, path: Path, properties: Properties
    ) -> None:
        pieces.add_text(parent, False, path, properties)
        for child in parent:
            name = local_name(child.tag)
            if name == "span":
                self._take_apart(child, pieces, path, self._styles.inside(child, properties))
            elif name == "s" and self._is_translated and child.get(f"{_TEXT}c", "1") == "1":
                pieces.add_text(child, False, path, properties)
            elif not pieces.has_text([child]) or (name == "ruby" and not self._is_translated):
                pieces.keep([child], path, properties)
            elif name == "ruby":  # whose annotation spells out the source's words
                for base in child.iterfind(f"{_TEXT}ruby-base"):
                    self._take_apart(base, pieces, path, properties)
            else:
                wrapper = Wrapper("link" if name == "a" else "plain field", child)
                if name in ("meta", "meta-field"):
                    wrapper.kind = "other"
                self._take_apart(child, pieces, (*path, wrapper), properties)
            pieces.add_text(child, True, path, properties)

    def _wrap(self, wrapper: Wrapper, items: Iterable[Item], into: Element, depth: int) -> None:
        assert wrapper.element is not None  # only Word has fields without one
        given = dict(wrapper.element.items())
        if wrapper.is_written:
            given.pop(f"{XML}id", None)
        if wrapper.kind != "plain field":
            self._write(items, SubElement(into, wrapper.element.tag, given), depth)
            return
        inside = list(items)
        texts = [item for item in inside if item.is_draft]
        field = SubElement(
            self._span(texts[0], into) if texts else into, wrapper.element.tag, given
        )
        field.text = FORBIDDEN.sub("", "".join(str(item.content) for item in texts))
        for item in inside:
            if not item.is_draft:
                self._add(item, into)

    def _add(self, item: Item, into: Element) -> None:
        if isinstance(item.content, Edge):
            self._annotate(item.content, into)
            return
        span = self._span(item, into)
        if not isinstance(item.content, str):
            for element in item.content:
                element.tail = None
                span.append(element)
        elif not item.is_draft:
            _append_text(span, item.content)
        else:
            for index, part in enumerate(_SPACING.split(FORBIDDEN.sub("", item.content))):
                if part in _ELEMENTS:
                    SubElement(span, _TEXT + _ELEMENTS[part])
                elif index % 2:
                    SubElement(span, f"{_TEXT}s", {f"{_TEXT}c": str(len(part))})
                else:
                    _append_text(span, part)

    def _span(self, item: Item, into: Element) -> Element:
        """Where an item goes so as to have its properties."""
        properties = dict(item.properties)
        if item.is_doubted:
            properties[f"{_FO}background-color"] = "#ffff00"
        if item.is_draft and self._is_translated:
            self._set_language(properties)
        # A named style keeps its own span, since converters do not look at a style's parent.
        names = properties.pop(STYLE, "").split()
        names += [self._styles.for_text(properties)] if properties else []
        for name in names:
            into = SubElement(into, f"{_TEXT}span", {f"{_TEXT}style-name": name})
        return into

    def _set_language(self, properties: dict[str, str]) -> None:
        script = script_class(self._language)
        before, after = (_FO, "") if script == "western" else (_STYLE, f"-{script}")
        properties.pop(f"{_STYLE}rfc-language-tag{after}", None)
        parts = zip(("language", "script", "country"), subtags(self._language), strict=True)
        for name, value in parts:
            properties.pop(before + name + after, None)
            if value or name == "country":
                properties[before + name + after] = value or "none"
        for name in _TWINNED:
            if _FO + name in properties:
                properties[before + name + after] = properties[_FO + name]

    def _annotate(self, edge: Edge, into: Element) -> None:
        if not edge.is_start:
            name = self._annotations.pop(edge.doubt)
            SubElement(into, f"{_OFFICE}annotation-end", {f"{_OFFICE}name": name})
            return
        name = self._annotations[edge.doubt] = next(self._names)
        annotation = SubElement(into, f"{_OFFICE}annotation", {f"{_OFFICE}name": name})
        SubElement(annotation, f"{{{_DC}}}creator", nsmap={"dc": _DC}).text = AUTHOR
        for line in comment_lines(edge.doubt):
            SubElement(annotation, f"{_TEXT}p").text = line

    def _finish(self) -> None:
        """Lest a heading lose its size and weight, where its style has none for the new script."""
        if not self._changed or (script := script_class(self._language)) == "western":
            return
        for root in self._roots.values():
            for properties in root.iterfind(f"*/*/{_STYLE}text-properties"):
                for name in _TWINNED:
                    value, twin = properties.get(_FO + name), f"{_STYLE}{name}-{script}"
                    if value and properties.get(twin) is None:
                        properties.set(twin, value)
                        self._changed.add(root)


def _by_name(styles: Iterable[Element]) -> dict[tuple[str | None, str | None], Element]:
    return {(each.get(f"{_STYLE}family"), each.get(f"{_STYLE}name")): each for each in styles}


def _append_text(element: Element, text: str) -> None:
    last = next(element.iterchildren(reversed=True), None)
    if last is None:
        element.text = (element.text or "") + text
    else:
        last.tail = (last.tail or "") + text
