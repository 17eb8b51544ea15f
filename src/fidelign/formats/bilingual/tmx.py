"""Translation Memory eXchange, version 1.4b."""

import html
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from lxml import etree

from fidelign.core.corpus import Corpus, Languages, SentencePair
from fidelign.core.errors import InputError
from fidelign.core.version import VERSION
from fidelign.formats.plain import open_bytes

_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Codes of the original file format are not text.
_TEXT = etree.XPath(".//text()[parent::*[local-name() = 'seg' or local-name() = 'hi']]")


def write_tmx(corpus: Corpus, stream: TextIO) -> None:
    """Write a unit for each pair. A control character that XML forbids becomes a space."""
    source, target = (f'"{html.escape(tag)}"' for tag in corpus.languages or ("und", "und"))
    stream.write(
        '<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n'
        f'  <header creationtool="Fidelign" creationtoolversion="{VERSION}" segtype="sentence"'
        f' o-tmf="Fidelign" adminlang="en" srclang={source} datatype="plaintext"/>\n  <body>\n'
    )
    for pair in corpus.pairs:
        stream.write("    <tu>\n")
        if pair.confidence is not None:
            stream.write(f'      <prop type="x-confidence">{pair.confidence:.3f}</prop>\n')
        for language, text in ((source, pair.source), (target, pair.target)):
            segment = html.escape(_NOT_IN_XML.sub(" ", text), quote=False)
            stream.write(f"      <tuv xml:lang={language}><seg>{segment}</seg></tuv>\n")
        stream.write("    </tu>\n")
    stream.write("  </body>\n</tmx>\n")


def read_tmx(path: Path, languages: Languages | None = None) -> Corpus:
    """The plain text of the units that have both languages.

    Without ``languages``, the file must have just two, and its header says which is the source.
    """
    declared, seen = "", dict[str, None]()
    for element in _elements(path):
        if etree.QName(element).localname == "header":
            declared = element.get("srclang", "").lower()
        seen |= {_tag(tuv): None for tuv in element.iterfind("{*}tuv")}
    tags = list(seen)
    if not tags:
        raise InputError(f"{path} has no translation units")
    if languages is None:
        if len(tags) > 2:
            raise InputError(f"{path} has {', '.join(tags)}. Choose two of them with --langs")
        languages = (tags[-1], tags[0]) if declared == tags[-1] else (tags[0], tags[-1])
    source, target = (_find_tag(path, wanted, tags) for wanted in languages)
    return Corpus.of_pairs(_pairs(path, source, target), languages)


def _pairs(path: Path, source: str, target: str) -> Iterator[SentencePair]:
    for element in _elements(path):
        unit = [(_tag(tuv), "".join(_TEXT(tuv)).strip()) for tuv in element.iterfind("{*}tuv")]
        for first in [n for n, (tag, _) in enumerate(unit) if tag == source][:1]:
            for n, (tag, text) in enumerate(unit):
                if tag == target and n != first:
                    yield SentencePair(unit[first][1], text)


def _elements(path: Path) -> Iterator[etree._Element]:
    """The header and the units, each of which is then forgotten."""
    with open_bytes(path) as stream:
        wanted = ("{*}header", "{*}tu")
        events = etree.iterparse(stream, tag=wanted, resolve_entities="internal")  # type: ignore[call-overload]
        try:
            for _, element in events:
                yield element
                element.clear()
                while element.getprevious() is not None:
                    del element.getparent()[0]
        except etree.XMLSyntaxError as error:
            raise InputError(f"{path} is not well-formed XML: {error.msg}") from None


def _tag(tuv: etree._Element) -> str:
    return (tuv.get(_XML_LANG) or tuv.get("lang") or "und").lower()


def _find_tag(path: Path, wanted: str, tags: list[str]) -> str:
    """The exact tag, or else the only one of the same base language."""
    wanted = wanted.lower()
    related = [tag for tag in tags if tag.split("-")[0] == wanted.split("-")[0]]
    if wanted not in tags and len(related) != 1:
        raise InputError(f"{path} has {', '.join(tags)}, and '{wanted}' names no one of them")
    return wanted if wanted in tags else related[0]
