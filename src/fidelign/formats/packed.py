"""Blocks and alignments as bytes, to pass between processes and to keep in a checkpoint."""

import json
import zlib
from typing import Any

from fidelign.core.alignment import Alignment, Bead, Relatedness
from fidelign.core.content import Block
from fidelign.core.document import Document
from fidelign.core.markup import Tag, Tags


def pack_blocks(blocks: list[Block]) -> bytes:
    """As compressed JSON."""
    return _pack(blocks)


def unpack_blocks(data: bytes) -> list[Block]:
    """The reverse of ``pack_blocks``."""
    return [
        Block(text, kind, place, _tags(tags), times and (times[0], times[1]))
        for text, kind, place, tags, times in _unpack(data)
    ]


def pack_alignment(alignment: Alignment) -> bytes:
    """As compressed JSON."""
    documents = [
        vars(each) | {"paragraph_ends": sorted(each.paragraph_ends)}
        for each in (alignment.source, alignment.target)
    ]
    copies = [n for n, bead in enumerate(alignment.beads) if bead in alignment.untranslated]
    return _pack([documents, alignment.beads, copies, alignment.relatedness])


def unpack_alignment(data: bytes) -> Alignment:
    """The reverse of ``pack_alignment``."""
    documents, rows, copies, related = _unpack(data)
    for each in documents:
        each["paragraph_ends"] = frozenset(each["paragraph_ends"])
        each["tags"] = {int(number): _tags(tags) for number, tags in each["tags"].items()}
        each["times"] = list(map(tuple, each["times"]))
    beads = [Bead(tuple(source), tuple(target), chance) for source, target, chance in rows]
    source, target = (Document(**each) for each in documents)
    return Alignment(
        source, target, beads, frozenset(beads[n] for n in copies), Relatedness(*related)
    )


def _tags(rows: list[list[Any]]) -> Tags:
    return tuple(map(Tag._make, rows))


def _pack(value: object) -> bytes:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), check_circular=False)
    return zlib.compress(text.encode(errors="surrogatepass"), 1)


def _unpack(data: bytes) -> Any:
    return json.loads(zlib.decompress(data))
