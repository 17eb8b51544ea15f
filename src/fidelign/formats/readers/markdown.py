"""Markdown: CommonMark, and the extensions that GitHub, Pandoc and MkDocs have made common."""

import re

from lxml import etree
from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.attrs import attrs_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from fidelign.core.content import Content
from fidelign.core.errors import InputError
from fidelign.formats.plain import decode
from fidelign.formats.readers.html import find_blocks, parse_markup

_DEEPEST = 100  # blocks inside each other. The parser drops the rest
_UNCLOSED = 1000  # brackets in a paragraph, each of which the parser follows to its end
_ATTRIBUTES = re.compile(r"\{:? ?[#.][^{}]*\}$")  # after a heading
_FENCES = re.compile(r"^:{3,}.*\n?", re.M)  # around a division


def _check_blocks(state: StateCore) -> None:
    for token in state.tokens:
        place = f"{state.env['name']}, line {(token.map or [0])[0] + 1}"
        if token.level >= _DEEPEST - 1:
            raise InputError(f"{place}: blocks are nested {_DEEPEST} deep, which is over the limit")
        if token.type == "inline":
            if token.content.count("[") > token.content.count("]") + _UNCLOSED:
                raise InputError(f"{place}: over {_UNCLOSED:,} brackets are open. Close them")
            token.content = _ATTRIBUTES.sub("", _FENCES.sub("", token.content))


_PARSER = (
    MarkdownIt("commonmark", {"maxNesting": _DEEPEST})
    .enable(["table", "strikethrough"])
    .use(footnote_plugin)
    .use(front_matter_plugin)
    .use(deflist_plugin)
    .use(admon_plugin)
    .use(attrs_plugin, spans=True, allowed=())
)
_PARSER.core.ruler.after("block", "check_blocks", _check_blocks)


def read_markdown(data: bytes, name: str) -> Content:
    """The text as it is rendered. Its tags' codes are HTML's."""
    found: dict[str, object] = {"name": name}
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
