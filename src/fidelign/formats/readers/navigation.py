"""Telling a page's navigation from its text. In doubt, text is kept."""

import re
from functools import lru_cache

from lxml import etree

_ROLES = {"navigation", "search", "menu", "menubar", "toolbar", "doc-toc", "dialog"}
_FRAME = {"banner", "contentinfo", "complementary"}
_NAME = re.compile(
    r"nav(?!ig|[aeiouy])|navigation|menu|breadcrumb|^toc|toc$|footer|(?:^|page.|site.)header$"
    r"|banner|masthead|pagina|pager|^skip|cookie|lang(?:uage)?s?(?:.?(?:switch|select)\w*)?$",
    re.IGNORECASE,
)
_HOLDERS = "nav header footer aside div p ul ol dl table section form center".split()  # noqa: SIM905
_MAIN = etree.XPath("//main | //*[@role = 'main']")
_LENGTH = etree.XPath("string-length(normalize-space())")
_LINKS = etree.XPath(".//a[@href]")
_OUTSIDE_LINKS = etree.XPath(".//text()[not(ancestor::a)]")
_IN_TEXT = etree.XPath("boolean(ancestor::article | ancestor::section | ancestor::blockquote)")
_SEPARATED = re.compile(r"\W*[|>»›·•]\W*")
_SHORT = 300  # characters


def find_navigation(body: etree._Element) -> set[etree._Element]:
    """Menus, banners, footers, tables of contents, and all that lies around the main part."""
    found = {element for element in body.iter(*_HOLDERS) if _is_navigation(element)}
    mains = _MAIN(body)
    if len(mains) == 1 and 2 * _text_length(mains[0]) > _text_length(body):
        for inner in (mains[0], *mains[0].iterancestors()):
            around = [*inner.itersiblings("*"), *inner.itersiblings("*", preceding=True)]
            found.update(each for each in around if not _has_title(each))
    return found


def _is_navigation(element: etree._Element) -> bool:
    tag, role = element.tag, element.get("role")
    if tag == "nav" or role in _ROLES:
        return True
    named = _is_named_so(element.get("class")) or _is_named_so(element.get("id"))
    if named or role in _FRAME or (tag in ("header", "footer") and not _IN_TEXT(element)):
        # A name may also be that of a wrapper, such as "content-beside-nav".
        length, text = _LENGTH(element), _text_length(element)
        if _has_title(element):
            return False
        return bool(2 * text < length or (length < _SHORT and not _is_all_text(element, length)))
    if tag in ("p", "div") and len(element) > 1 and element[0].tag == element[-1].tag == "a":
        return bool(_SEPARATED.fullmatch("".join(_OUTSIDE_LINKS(element))))
    return False


@lru_cache(4096)
def _is_named_so(names: str | None) -> bool:
    return any(map(_NAME.search, (names or "").split()))


def _has_title(element: etree._Element) -> bool:
    return any(_text_length(heading) for heading in element.iter("h1"))


def _is_all_text(element: etree._Element, length: float) -> bool:
    """Whether a page has little else."""
    return bool(length > 0.8 * _LENGTH(element.getroottree().getroot()))


def _text_length(element: etree._Element) -> float:
    """The characters that are not in a link."""
    return float(_LENGTH(element) - sum(map(_LENGTH, _LINKS(element))))
