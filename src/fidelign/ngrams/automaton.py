"""A model as an automaton: a state and a word give a score and the next state.

A state is one number, that of the longest n-gram behind it that can still change a score. So two
hypotheses with the same state score the same from there on, and a decoder can recombine them.

A cached kernel goes stale when its callee in another file changes, so a decoder's kernel does not
call in here. It lists a stack's expansions as arrays (a state, and a range in its own array of
target words), its Python caller hands them to ``Automaton.extend``, and its next kernel takes the
scores and states. That is also the fast way: a lookup mostly waits for memory, and ``extend``
keeps many of them in flight.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from fidelign.core.compilation import kernel
from fidelign.ngrams.grams import START, UNKNOWN, Grams, Ids, Places, Scores

Table = NDArray[Any]
Totals = NDArray[np.float64]

NO_CONTEXT = 0  # the state in which nothing is known of the words before

_ARC = np.dtype([("key", "i8"), ("score", "f4"), ("next", "i4")])
_BACKOFF = np.dtype([("score", "f4"), ("next", "i4")])
_MIX = 0x2545F4914F6CDD1D  # a large odd multiplier, for hashing
_BUCKET = 4  # arcs, which fill a cache line
_LANES = 32  # rows that are advanced in turn
_BATCH = 1 << 18  # n-grams that are linked at once


class Extensions(NamedTuple):
    """For each row: its log10 probability, the state after it, and unknown words' part in it."""

    scores: Totals
    states: Ids
    unknown: Totals


class Automaton:
    """``start`` is the state at the start of a sentence."""

    def __init__(self, grams: Grams) -> None:
        """Scores that are NaN, of contexts that pruning left out, are filled in."""
        contexts, words, scores, backoffs, bounds = grams
        self._arcs, self._size = new_table(len(words)), bounds[1]
        self._backoffs = np.zeros(max(1, len(backoffs)), _BACKOFF)
        self._backoffs["score"][1:] = backoffs[1:]
        matters = np.zeros(len(words), np.bool_)
        matters[: len(backoffs)] = backoffs != 0
        matters[contexts] = True
        for order in range(1, len(bounds)):
            for first in range(bounds[order - 1], bounds[order], _BATCH):
                own = slice(first, min(first + _BATCH, bounds[order]))
                rows = np.arange(own.start, own.stop)
                shorter = np.full(len(rows), NO_CONTEXT, np.int32)
                if order > 1:
                    back = self._backoffs[contexts[own]]
                    lower, shorter, _ = self.extend(back["next"], words, rows, rows + 1)
                    np.copyto(scores[own], lower + back["score"], where=np.isnan(scores[own]))
                if order < grams.order:
                    self._backoffs["next"][own] = shorter
                following = np.where(matters[own], rows.astype(np.int32), shorter)
                put(self._arcs, contexts[own], words[own], scores[own], following)
        self.start = START if matters[START] else NO_CONTEXT

    def extend(self, states: Ids, words: Ids, firsts: Places, ends: Places) -> Extensions:
        """Row r goes on from ``states[r]`` with ``words[firsts[r]:ends[r]]``. Rows may overlap.

        To finish a sentence, go on with END. Any number of threads may call this at once.
        """
        count, states = len(states), np.array(states, np.int32)
        result = Extensions(np.zeros(count), states, np.zeros(count))
        if not count == len(firsts) == len(ends) or not _extend(
            self._arcs, self._backoffs, self._size, words, firsts, ends, *result
        ):
            raise ValueError("each row needs a state of this model and a range within the words")
        return result


def new_table(count: int) -> Table:
    """An empty hash table with room for so many arcs. A full bucket spills into the next."""
    size = (count // 2 + 2) * _BUCKET * _ARC.itemsize
    memory = np.zeros(size + 64, np.uint8)
    return memory[-memory.ctypes.data % 64 :][:size].view(_ARC)


def _emit_prefetch(_: Any, table: Any, index: Any) -> Any:
    """Ask for an item's memory without waiting for it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(table)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *map(cgutils.int32_t, (0, 3, 1))])  # data, to be read

    return types.void(table, types.int64), generate


_prefetch: Any = intrinsic(_emit_prefetch)


@kernel()
def _key(state: int, word: int) -> int:
    return state << 32 | word


@kernel()
def _home(key: int, size: int) -> int:
    key *= _MIX
    return (((key ^ key >> 32) * _MIX >> 33 & 0x7FFFFFFF) * (size // _BUCKET) >> 31) * _BUCKET


@kernel()
def _place(arcs: Table, key: int) -> int:
    """Where an arc is, or else the empty place where it belongs."""
    place = _home(key, len(arcs))
    while arcs[place].key and arcs[place].key != key:
        place = place + 1 if place + 1 < len(arcs) else 0
    return place


@kernel()
def put(arcs: Table, states: Ids, words: Ids, scores: Scores, following: Ids) -> None:
    """Enter arcs."""
    for n in range(len(words)):
        ahead = min(n + _LANES, len(words) - 1)
        _prefetch(arcs, _home(_key(states[ahead], words[ahead]), len(arcs)))
        key = _key(states[n], words[n])
        arc = arcs[_place(arcs, key)]
        arc.key, arc.score, arc.next = key, scores[n], following[n]


@kernel()
def follow(arcs: Table, states: Ids, words: Ids) -> Ids:
    """Where each arc leads, or 0 if the table lacks it."""
    found = np.empty(len(words), np.int32)
    for n in range(len(words)):
        ahead = min(n + _LANES, len(words) - 1)
        _prefetch(arcs, _home(_key(states[ahead], words[ahead]), len(arcs)))
        found[n] = arcs[_place(arcs, _key(states[n], words[n]))].next
    return found


@kernel()
def _extend(
    arcs: Table,
    backoffs: Table,
    size: int,
    words: Ids,
    firsts: Places,
    ends: Places,
    scores: Totals,
    states: Ids,
    unknown: Totals,
) -> bool:
    """Each lane reads one bucket, asks for the memory of its next, and gives way to the others.

    Whether a lookup hits cannot be predicted, so the outcomes are multiplied in, with no branch.
    """
    for row in range(len(states)):
        if not (0 <= states[row] < len(backoffs) and 0 <= firsts[row] <= ends[row] <= len(words)):
            return False
    lanes = np.zeros((_LANES, 4), np.int64)  # the row, its place in the words, a key, its bucket
    waiting = busy = lane = 0
    while busy or waiting < len(states):
        if lane < busy:
            row, at, key, bucket = lanes[lane, 0], lanes[lane, 1], lanes[lane, 2], lanes[lane, 3]
            hit = place = 0
            for n in range(_BUCKET):
                same = int(arcs[np.uint64(bucket + n)].key == key)
                hit, place = hit + same, place + n * same
            spilt = (1 - hit) * (arcs[np.uint64(bucket + _BUCKET - 1)].key != 0)
            arc, back = arcs[np.uint64(bucket + place)], backoffs[np.uint64(key >> 32)]
            miss = 1 - hit - spilt
            score = hit * arc.score + miss * back.score
            state = hit * arc.next + miss * back.next + spilt * (key >> 32)
            scores[np.uint64(row)] += score
            unknown[np.uint64(row)] += score * (key & 0xFFFFFFFF == UNKNOWN)
            at += hit
            if at == ends[np.uint64(row)]:
                states[row], busy = state, busy - 1
                for n in range(4):
                    lanes[lane, n] = lanes[busy, n]
                continue
        elif lane == _LANES or waiting == len(states):
            lane = 0
            continue
        else:
            row, at, state, bucket, spilt = waiting, firsts[waiting], states[waiting], 0, 0
            waiting += 1
            if at == ends[row]:
                continue
            busy += 1
        word = words[np.uint64(at)]
        key = _key(state, word if 0 < word < size else UNKNOWN)
        after = (bucket + _BUCKET) * (bucket + _BUCKET < len(arcs))
        bucket = spilt * after + (1 - spilt) * _home(key, len(arcs))
        _prefetch(arcs, bucket)
        _prefetch(backoffs, state)
        lanes[lane, 0], lanes[lane, 1], lanes[lane, 2], lanes[lane, 3] = row, at, key, bucket
        lane += 1
    return True
