"""What a document is searched by when its name says nothing: its stems and its rhythm."""

import io
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fidelign.core.content import Block
from fidelign.lexical.ragged import Places, Scores
from fidelign.lexical.stems import count_stems
from fidelign.pairing.outline import outline

_SENTENCE_END = re.compile(r"[.!?]\W{0,80}\s|[。！？।؟]")
_RUNS = (6, 10)  # steps up or down in one feature
_EDGE = 3  # steps, in a feature that also holds its distance from the start or the end
_LONGEST = 400  # paragraphs or sentences at each end of a document


class Bag(NamedTuple):
    """Sorted hashes, and how often each occurs."""

    keys: Places
    counts: Places


class Sketch(NamedTuple):
    """The rhythm is how paragraphs and sentences grow and shrink, which needs no shared word."""

    stems: Bag
    rhythm: Bag
    outline: Scores


def sketch(blocks: Sequence[Block]) -> bytes:
    """A document's ``Sketch``, packed."""
    texts = [block.text for block in blocks if block.text]
    sentences = [piece for text in texts for piece in _SENTENCE_END.split(text) if piece]
    features = [_rhythm(own) * 2 + kind for kind, own in enumerate((texts, sentences))]
    stream = io.BytesIO()
    for bag in (count_stems(texts), np.unique(np.concatenate(features), return_counts=True)):
        np.save(stream, np.array(bag, np.int64))
    np.save(stream, outline(texts))
    return stream.getvalue()


def unpack_sketch(data: bytes) -> Sketch:
    """The reverse."""
    stream = io.BytesIO(data)
    return Sketch(Bag(*np.load(stream)), Bag(*np.load(stream)), np.load(stream))


def _rhythm(texts: Sequence[str]) -> Places:
    lengths = np.array([len(text.encode(errors="replace")) for text in texts], np.int64)
    steps = (np.diff(lengths) > 0).astype(np.int64)
    if len(steps) > 2 * _LONGEST:
        steps = np.append(steps[:_LONGEST], steps[-_LONGEST:])

    def runs(size: int) -> Places:
        """Each run of steps as a binary number, after a leading 1."""
        if len(steps) < size:
            return steps[:0]
        return np.asarray(sliding_window_view(steps, size) @ (1 << np.arange(size)) + (1 << size))

    short = runs(_EDGE)
    placed = [short + (np.arange(len(short))[::way] + 1 << 16) + (way + 2 << 32) for way in (1, -1)]
    return np.concatenate([*map(runs, _RUNS), *placed, np.array([len(texts) + 4 << 32])])
