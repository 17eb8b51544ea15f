"""A page's links to its versions in other languages."""

import re

from lxml import etree

from fidelign.core.content import Link
from fidelign.text.codes import language_called

# What may stand beside the language's name. Any other word makes it a subject: English literature.
_FILLERS = """
a article auf available bahasa chinese click cette der die diese document documentation edition em
en fassung for go here in la language langue leer lesen lire na page página på read seite site
sprache switch the this tiếng to translation ver versie version versione versión versão view voir
wersja версия на язык
""".split()  # noqa: SIM905 - a list of so many words reads better as text
_WORD = re.compile(r"[a-z]{2}[-_][a-z]{2}\b|[^\s,.:;|/()\[\]<>«»›→·•!版\U0001f1e6-\U0001f1ff]+")
_REMARK = re.compile(r"\([^()]*\)")
_LONGEST = 60  # characters


def language_links(root: etree._Element) -> list[Link]:
    """Those with ``hreflang``, and those whose text, title or picture only names a language."""
    links: dict[Link, None] = {}
    for element in root.iter("a", "link", "area"):
        address = (element.get("href") or "").strip()
        if not address or address[0] == "#":
            continue
        if (tag := element.get("hreflang", "").strip()) and tag.lower() != "x-default":
            links[Link(address, tag, True)] = None
        elif element.tag != "link" and (named := _language_of(element)):
            links[Link(address, named, False)] = None
    return list(links)


def language_offered(text: str) -> str | None:
    """The language, if the text does no more than offer it.

    >>> language_offered("Click here for Spanish version"), language_offered("Spanish literature")
    ('es', None)
    """
    if len(text) > _LONGEST:
        return None
    text = text.lower()
    words = _WORD.findall(_REMARK.sub(" ", text)) or _WORD.findall(text)
    if len(words) > 1:
        words = [word for word in words if word not in _FILLERS] or words[:1]
    return language_called(words[0]) if len(words) == 1 else None


def _language_of(element: etree._Element) -> str | None:
    if text := "".join(element.itertext()).strip():
        return language_offered(text)
    labels = (each.get(name, "") for each in element.iter("*") for name in ("title", "alt"))
    return next(filter(None, map(language_offered, labels)), None)
