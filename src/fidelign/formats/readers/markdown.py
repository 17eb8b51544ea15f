"""Markdown: CommonMark with tables, footnotes, struck text and front matter."""

from lxml import etree
from markdown_it import MarkdownIt
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from fidelign.core.content import Content
from fidelign.formats.plain import decode
from fidelign.formats.readers.html import find_blocks, parse_markup

_PARSER = (
    MarkdownIt("commonmark", {"maxNesting": 100})
    .enable(["table", "strikethrough"])
    .use(footnote_plugin)
    .use(front_matter_plugin)
)


def read_markdown(data: bytes, name: str) -> Content:
    """The text as it is rendered. Its tags' codes are HTML's."""
    found: dict[str, object] = {}
    tokens = _PARSER.parse(decode(data, name).replace("\0", ""), found)
    for token in tokens:
        if token.map:
            token.attrSet("data-line", token.map[0] + 1)
    root = parse_markup(_PARSER.renderer.render(tokens, _PARSER.options, found), name)
    etree.strip_elements(root, "script", "style", "head", with_tail=False)
    for code in root.iterfind(".//pre/code[@data-line]"):
        code.getparent().set("data-line", code.attrib.pop("data-line"))  # type: ignore[union-attr]
    return Content(find_blocks(root, line_of=_line))


def _line(element: etree._Element) -> str | None:
    return element.get("data-line") or ("1" if element.tag == "body" else None)
