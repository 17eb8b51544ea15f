"""Writing ARPA, laid out as KenLM's lmplz does it."""

from collections.abc import Sequence
from typing import BinaryIO

import numpy as np

from fidelign.core.compilation import kernel
from fidelign.ngrams.arpa import MARK
from fidelign.ngrams.grams import Bytes, Grams, Ids, Places, Scores
from fidelign.ngrams.vocabulary import Vocabulary

_TAB, _NEWLINE, _MINUS, _POINT, _ZERO = b"\t\n-.0"
_DECIMALS = 7  # as many as single precision holds
_UNIT = 10**_DECIMALS
_LARGEST = 999.0  # no score is written with more digits than this
_BUFFER = 1 << 20


def write_arpa(
    grams: Grams, vocabulary: Vocabulary, settings: Sequence[str], stream: BinaryIO
) -> None:
    """``settings`` go in a comment, if there are any."""
    sizes = (f"ngram {n}={size}" for n, size in enumerate(np.diff(grams.bounds), 1))
    head = [" ".join([MARK, *settings])] * bool(settings) + ["\\data\\", *sizes, ""]
    stream.write("\n".join(head).encode())
    starts = vocabulary.starts[: len(vocabulary) + 1]
    longest = int(np.diff(starts).max()) * grams.order + 32  # of a line
    buffer = np.empty(_BUFFER + longest, np.uint8)
    arrays = grams.contexts, grams.words, grams.scores, grams.backoffs, vocabulary.spellings, starts
    for order in range(1, grams.order + 1):
        stream.write(f"\n\\{order}-grams:\n".encode())
        gram, end = grams.bounds[order - 1 : order + 1]
        while gram < end:
            gram, used = _lines(*arrays, order, gram, end, buffer)
            stream.write(buffer[:used].data)
    stream.write(b"\n\\end\\\n")


@kernel()
def _lines(
    contexts: Ids,
    words: Ids,
    scores: Scores,
    backoffs: Scores,
    spellings: Bytes,
    starts: Places,
    order: int,
    gram: int,
    end: int,
    buffer: Bytes,
) -> tuple[int, int]:
    """Fill the buffer. Returns the next n-gram and the bytes used."""
    used, path = 0, np.empty(order, np.int32)
    while gram < end and used < _BUFFER:
        used = _number(scores[gram], buffer, used)
        buffer[used] = _TAB
        used += 1
        node = gram
        for n in range(order):
            path[n], node = words[node], contexts[node]
        for n in range(order - 1, -1, -1):
            for at in range(starts[path[n]], starts[path[n] + 1]):
                buffer[used] = spellings[at]
                used += 1
        if gram < len(backoffs):
            buffer[used - 1] = _TAB
            used = _number(backoffs[gram], buffer, used) + 1
        buffer[used - 1] = _NEWLINE
        gram += 1
    return gram, used


@kernel(inline="always")
def _number(value: float, buffer: Bytes, used: int) -> int:
    digits = np.uint64(min(abs(np.float64(value)), _LARGEST) * _UNIT + 0.5)
    whole, part = digits // np.uint64(_UNIT), digits % np.uint64(_UNIT)
    buffer[used] = _MINUS
    used += bool(value < 0 and digits > 0)
    if whole >= 100:
        buffer[used] = _ZERO + whole // 100
        used += 1
    if whole >= 10:
        buffer[used] = _ZERO + whole // 10 % 10
        used += 1
    buffer[used] = _ZERO + whole % np.uint64(10)
    if not part:
        return used + 1
    buffer[used + 1] = _POINT
    for n in range(_DECIMALS, 0, -1):
        buffer[used + 1 + n] = np.uint64(_ZERO) + part % np.uint64(10)
        part //= np.uint64(10)
    return used + 2 + _DECIMALS
