"""Converting a large TMX file to each format, against translate-toolkit on a smaller one.

translate-toolkit holds a whole file in memory, so it is given no more than PEER_MEGABYTES. It has
no command that reads TMX, so its classes are called in the Python that it is installed in.
"""

import gzip
import shutil
from collections.abc import Iterator
from html import escape
from itertools import count
from pathlib import Path

from benchmarks.measure import FIDELIGN, Result, Task, is_installed, measure

MEGABYTES = 1000
PEER_MEGABYTES = 100  # also few enough units for a spreadsheet

_PEER = "po2tmx"
_PEER_PROGRAM = """
import importlib, sys
from translate.storage.tmx import tmxfile
source, format, output = sys.argv[1:]
memory = tmxfile.parsefile(source)
if format == "tsv":
    with open(output, "w", encoding="utf-8") as stream:
        stream.writelines(f"{unit.source}\\t{unit.target}\\n" for unit in memory.units)
    sys.exit()
if format != "tmx":
    store = getattr(importlib.import_module(f"translate.storage.{format}"), f"{format}file")()
    for unit in memory.units:
        store.addsourceunit(unit.source).target = unit.target
    memory = store
memory.savefile(output)
"""
_PEER_FORMATS = "tsv", "tmx", "xliff", "po"
_FORMATS = *_PEER_FORMATS, "xliff2", "csv", "jsonl", "lines"
_TAGGED = '<bpt i="1" x="1" type="bold">&lt;b&gt;</bpt>{}<ept i="1">&lt;/b&gt;</ept>'


def converting(data: Path, work: Path) -> Iterator[Task]:
    """Both sizes, to every format that can hold them."""
    peer = is_installed(_PEER) and Path(shutil.which(_PEER)).resolve().with_name("python")
    memory, output = work / "memory.tmx", work / "converted"
    for size, formats in (PEER_MEGABYTES, (*_PEER_FORMATS, "xlsx")), (MEGABYTES, _FORMATS):
        units = write_memory(data, memory, size)
        for format in formats:
            messages = work / "messages"
            cost = measure(
                *FIDELIGN, "convert", memory, "--to", format, "-o", output, messages=messages
            )
            results = [Result("fidelign", f"{messages.read_text().split()[1]} units", cost)]
            if peer and size == PEER_MEGABYTES and format in _PEER_FORMATS:
                cost = measure(peer, "-c", _PEER_PROGRAM, memory, format, output)
                results.append(Result("translate-toolkit", "", cost))
            for path in work.glob(f"{output.name}*"):
                path.unlink()
            yield f"{size:,} MB of TMX ({units:,} units) to {format}", results
    memory.unlink()


def write_memory(data: Path, path: Path, megabytes: float) -> int:
    """Real pairs over and over, each with a date and an author and a tenth with tags."""
    with path.open("wb") as stream:
        stream.write(
            b'<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4"><header creationtool="x" '
            b'creationtoolversion="1" segtype="sentence" o-tmf="x" adminlang="en" srclang="en" '
            b'datatype="plaintext"/><body>\n'
        )
        for number, pair in enumerate(_pairs(data), 1):
            mark = _TAGGED.format(number) if number % 10 == 0 else number
            sides = "".join(
                f'  <tuv xml:lang="{tag}"><seg>{escape(text, quote=False)} {mark}</seg></tuv>\n'
                for tag, text in zip(("en", "fr"), pair, strict=False)
            )
            start = '<tu creationdate="20240131T120000Z" creationid="import">'
            stream.write(f"{start}\n{sides}</tu>\n".encode())
            if stream.tell() >= megabytes * 1e6:
                break
        stream.write(b"</body></tmx>\n")
    return number


def _pairs(data: Path) -> Iterator[list[str]]:
    for _ in count():
        with gzip.open(data / "memory/en-fr.tsv.gz", "rt", encoding="utf-8") as lines:
            rows = (line.rstrip("\n").split("\t") for line in lines)
            yield from (row for row in rows if "".join(row).isprintable())
