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
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from fidelign.ngrams.grams import START, UNKNOWN, Grams, Ids, Places

Table = NDArray[Any]
Totals = NDArray[np.float64]

NO_CONTEXT = 0  # the state in which nothing is known of the words before

_ARC = np.dtype([("state", "i4"), ("word", "i4"), ("score", "f4"), ("next", "i4")])
_BACKOFF = np.dtype([("score", "f4"), ("next", "i4")])
_MIX = 0x2545F4914F6CDD1D  # a large odd multiplier, for hashing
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
        self._arcs = new_table(len(words))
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
            self._arcs, self._backoffs, words, firsts, ends, *result
        ):
            raise ValueError("each row needs a state of this model and a range within the words")
        return result


def new_table(count: int) -> Table:
    """An empty hash table with room for so many arcs."""
    return np.zeros(count * 8 // 5 + 8, _ARC)


@intrinsic
def _prefetch(_: Any, table: Any, index: Any) -> Any:
    """Ask for an item's memory without waiting for it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(table)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *map(cgutils.int32_t, (0, 3, 1))])  # data, to be read

    return types.void(table, types.int64), generate


@njit(cache=True, nogil=True)
def _home(state: int, word: int, size: int) -> int:
    key = (state << 32 | word) * _MIX
    return ((key ^ key >> 32) * _MIX >> 33 & 0x7FFFFFFF) * size >> 31


@njit(cache=True, nogil=True, inline="always")
def _place(arcs: Table, state: int, word: int, place: int) -> int:
    """Where an arc is, or else the empty place where it belongs."""
    while arcs[place].word and (arcs[place].word != word or arcs[place].state != state):
        place = place + 1 if place + 1 < len(arcs) else 0
    return place


@njit(cache=True, nogil=True)
def put(arcs: Table, states: Ids, words: Ids, scores: NDArray[np.float32], following: Ids) -> None:
    """Enter arcs that the table lacks."""
    for n in range(len(words)):
        ahead = min(n + _LANES, len(words) - 1)
        _prefetch(arcs, _home(states[ahead], words[ahead], len(arcs)))
        arc = arcs[_place(arcs, states[n], words[n], _home(states[n], words[n], len(arcs)))]
        arc.state, arc.word = states[n], words[n]
        arc.score, arc.next = scores[n], following[n]


@njit(cache=True, nogil=True)
def follow(arcs: Table, states: Ids, words: Ids) -> Ids:
    """Where each arc leads, or 0 if the table lacks it."""
    found = np.empty(len(words), np.int32)
    for n in range(len(words)):
        ahead = min(n + _LANES, len(words) - 1)
        _prefetch(arcs, _home(states[ahead], words[ahead], len(arcs)))
        place = _place(arcs, states[n], words[n], _home(states[n], words[n], len(arcs)))
        found[n] = arcs[place].next
    return found


@njit(cache=True, nogil=True)
def _extend(
    arcs: Table,
    backoffs: Table,
    words: Ids,
    firsts: Places,
    ends: Places,
    scores: Totals,
    states: Ids,
    unknown: Totals,
) -> bool:
    """Each lane makes one lookup, asks for the memory of its next, and gives way to the others."""
    for row in range(len(states)):
        if not (0 <= states[row] < len(backoffs) and 0 <= firsts[row] <= ends[row] <= len(words)):
            return False
    lanes = np.full((_LANES, 4), -1, np.int64)
    waiting, busy = 0, True
    while busy:
        busy = False
        for lane in range(_LANES):
            row, at, word, home = lanes[lane, 0], lanes[lane, 1], lanes[lane, 2], lanes[lane, 3]
            is_done = True
            if row >= 0:
                state = states[row]
                arc = arcs[_place(arcs, state, word, home)]
                is_done = arc.word != 0
                score = arc.score if is_done else backoffs[state].score
                states[row] = arc.next if is_done else backoffs[state].next
                scores[row] += score
                if word == UNKNOWN:
                    unknown[row] += score
                if not is_done and state == NO_CONTEXT:  # a number that is no word of this model
                    word = UNKNOWN
                at += is_done
            if row < 0 or at == ends[row]:
                while waiting < len(states) and firsts[waiting] == ends[waiting]:
                    waiting += 1
                if waiting == len(states):
                    lanes[lane, 0] = -1
                    continue
                row, at, waiting = waiting, firsts[waiting], waiting + 1
            word = words[at] if is_done else word
            home, busy = _home(states[row], word, len(arcs)), True
            _prefetch(arcs, home)
            _prefetch(arcs, home + 3)
            _prefetch(backoffs, states[row])
            lanes[lane, 0], lanes[lane, 1], lanes[lane, 2], lanes[lane, 3] = row, at, word, home
    return True
