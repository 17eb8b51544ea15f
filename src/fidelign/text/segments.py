"""From a document's blocks to the segments that are aligned."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

from fidelign.core.content import Block
from fidelign.core.document import Document
from fidelign.core.markup import Tags, join_tagged, share_out
from fidelign.core.spacing import spans_of
from fidelign.text.splitting import split_sentences

_FINISHED = re.compile(r"(?<!\.\.)[.!?。！？؟।♪\])][\"'”’»」]?$")
_TRAILING = re.compile(r"(?:\.\.\.|…|--|[,;:，、،])$")
_SPEAKER = re.compile(r"[-–—♪\[(]")
_PAUSE = 3.0  # seconds after which a sentence does not go on
_MOST_CUES = 6  # in one sentence


def line_document(name: str, blocks: Sequence[Block]) -> Document:
    """A segment for each block. A blank one also ends a paragraph."""
    segments = [block.text for block in blocks]
    ends = (n for n in range(len(segments) - 1) if segments[n] and not segments[n + 1])
    return Document(name, segments, frozenset(ends))


def split_document(name: str, blocks: Sequence[Block], language: str) -> Document:
    """A segment for each sentence. A heading or a piece of code is one, and cues may share one."""
    segments, ends, places, kinds = list[str](), set[int](), list[str](), list[str]()
    tags, times = dict[int, Tags](), list[tuple[float, float]]()
    for passage in passages(blocks):
        first = passage[0]
        text, _, _, own, _ = as_one(passage)
        sentences = [text] if first.kind in ("heading", "code") else split_sentences(text, language)
        spans = spans_of(text, sentences) if own or first.times else []
        if own:
            tags |= {n: each for n, each in enumerate(share_out(own, spans), len(segments)) if each}
        if first.times:
            cues = spans_of(text, [each.text for each in passage])
            starts = [start for start, _ in cues]
            for start, end in spans:
                a, b = bisect_right(starts, start) - 1, bisect_right(starts, end - 1) - 1
                places.append(passage[a].place)
                times.append(
                    (_time(passage[a], start - starts[a]), _time(passage[b], end - starts[b]))
                )
        else:
            places += [first.place] * len(sentences)
            ends.add(len(segments) + len(sentences) - 1)
        segments += sentences
        kinds += [first.kind] * len(sentences)
    return Document(name, segments, frozenset(ends), language, places, kinds, tags, times)


def passages(blocks: Sequence[Block]) -> Iterator[list[Block]]:
    """Each block alone, but for cues through which a sentence runs on."""
    passage = list(blocks[:1])
    for previous, block in pairwise(blocks):
        if len(passage) >= _MOST_CUES or not _runs_on(previous, block):
            yield passage
            passage = []
        passage.append(block)
    yield from filter(None, [passage])


def as_one(passage: Sequence[Block]) -> Block:
    """A passage as one block."""
    first, last = passage[0], passage[-1]
    if not (first.times and last.times):
        return first
    text, tags = join_tagged((each.text, each.tags) for each in passage)
    return first._replace(text=text, tags=tags, times=(first.times[0], last.times[1]))


def _runs_on(previous: Block, block: Block) -> bool:
    if not (previous.times and block.times) or block.times[0] - previous.times[1] > _PAUSE:
        return False
    if _SPEAKER.match(block.text) or _FINISHED.search(previous.text):
        return False
    start = block.text.lstrip(".… ")[:1]
    if _TRAILING.search(previous.text):
        return not start.isupper() or previous.text[-1] == ","
    # Where cues have no full stops, as in Chinese, only a small letter shows that one goes on.
    return start.islower() or (
        previous.text[-1].islower() and block.times[0] - previous.times[1] < 1
    )


def _time(cue: Block, at: int) -> float:
    """When this character is reached, at an even pace."""
    start, end = cue.times or (0, 0)
    return start + (end - start) * at / len(cue.text)
