"""Stack decoding (Koehn 2004) for a batch of sentences, one stack of each at a time.

``propose`` lists the best ways to reach a stack by an estimate, the caller scores them with the
language model, and ``settle`` recombines them and keeps the best.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fidelign.core.compilation import kernel
from fidelign.lexical.ragged import Ids, Places
from fidelign.phrase.extraction import BACKWARD, FORWARD, MONOTONE, SWAP

Floats = NDArray[np.float64]
Nodes = NDArray[Any]

MOST_WORDS = 62  # in a sentence: one integer has a bit for each

# A hypothesis. Its ``rival`` is the next best that was recombined with it.
NODE = np.dtype([
    ("covered", "i8"), ("score", "f8"), ("future", "f8"), ("language", "f4"), ("state", "i4"),
    ("choice", "i4"), ("previous", "i4"), ("rival", "i4"), ("start", "i1"), ("end", "i1"),
    ("orientation", "i1"), ("jump", "i1"),
])  # fmt: skip


class Problem(NamedTuple):
    """Sentences and their choices, with weighted scores. Words are counted through the batch."""

    starts: Places  # of each sentence
    walls: Places  # for each sentence, a bit for each word that nothing moves across
    ordered: Places  # and for each word that keeps its order with the others that have one
    cells: Places  # choices for n words from word w begin at cells[w * longest + n - 1], best first
    longest: int
    scores: Floats  # for each choice
    estimates: Floats  # of what the language model will add to that
    own_order: Floats  # [choices, orientations]
    next_order: Floats
    distortion: float  # for each word that is jumped
    reach: int  # a phrase that leaves a gap ends within so many words of the gap's start


class Stacks(NamedTuple):
    """Sentence s, with k words covered, has stack ``starts[s] + s + k``."""

    nodes: Nodes
    members: Ids  # [stacks, width], best first
    sizes: Ids
    futures: Floats  # [w, n]: the best that n words from word w may score


@kernel()
def estimate_futures(problem: Problem, futures: Floats) -> None:
    """Each stretch's best score, with no regard to order or context."""
    for sentence in range(len(problem.starts) - 1):
        first, end = problem.starts[sentence], problem.starts[sentence + 1]
        for word in range(end - 1, first - 1, -1):
            for size in range(1, end - word + 1):
                best = -np.inf
                for own in range(1, min(size, problem.longest) + 1):
                    cell = word * problem.longest + own - 1
                    choice = problem.cells[cell]
                    if choice < problem.cells[cell + 1]:
                        score = problem.scores[choice] + problem.estimates[choice]
                        best = max(best, score + futures[word + own, size - own])
                futures[word, size] = best


@kernel()
def _sift(keys: Floats, items: Places, size: int, key: float, item: int) -> None:
    """Put an item in place of a heap's least."""
    at = 0
    while 2 * at + 1 < size:
        child = 2 * at + 1
        child += child + 1 < size and keys[child + 1] < keys[child]
        if key <= keys[child]:
            break
        keys[at], items[at], at = keys[child], items[child], child
    keys[at], items[at] = key, item


@kernel()
def _push(keys: Floats, items: Places, size: int, key: float, item: int) -> None:
    """Add an item to a heap of this size."""
    at = size
    while at > 0:
        parent = (at - 1) // 2
        if keys[parent] <= key:
            break
        keys[at], items[at], at = keys[parent], items[parent], parent
    keys[at], items[at] = key, item


@kernel()
def _gap(covered: int) -> int:
    """The first word that is not covered."""
    word = 0
    while covered >> word & 1:
        word += 1
    return word


@kernel()
def propose(
    problem: Problem, stacks: Stacks, step: int, most: int, margin: float, found: Nodes,
    bounds: Places,
) -> None:  # fmt: skip
    """For each sentence, from its place in ``bounds``, hypotheses that cover ``step`` words.

    Those that seem worse than the best by the ``margin`` are left out.
    """
    nodes, futures, cells, longest = stacks.nodes, stacks.futures, problem.cells, problem.longest
    scores, estimates = problem.scores, problem.estimates
    own_order, next_order = problem.own_order, problem.next_order
    keys, items = np.empty(most), np.empty(most, np.int64)
    for sentence in range(len(problem.starts) - 1):
        first, base, count = problem.starts[sentence], bounds[sentence], 0
        length, floor = problem.starts[sentence + 1] - first, -np.inf
        walls, ordered = problem.walls[sentence], problem.ordered[sentence]
        for size in range(1, min(step, longest) + 1 if step <= length else 0):
            stack = first + sentence + step - size
            for member in range(stacks.sizes[stack]):
                previous = stacks.members[stack, member]
                old = nodes[previous]
                gap = _gap(old.covered)
                for start in range(
                    gap, min(max(gap + problem.reach - size, gap), length - size) + 1
                ):
                    end, cell = start + size, (first + start) * longest + size - 1
                    own, skipped = (1 << end) - (1 << start), (1 << start) - 1 & ~old.covered
                    if cells[cell] == cells[cell + 1] or old.covered & own:
                        continue
                    if skipped and walls & (1 << end) - (1 << gap):
                        break
                    if own & ordered and skipped & ordered:
                        continue
                    if start >= old.end:
                        orientation = MONOTONE if start == old.end else FORWARD
                    else:
                        orientation = SWAP if end == old.start else BACKWARD
                    jump, covered = abs(start - old.end), old.covered | own
                    score = old.score + problem.distortion * jump
                    if old.choice >= 0:
                        score += next_order[old.choice, orientation]
                    if step == length:
                        score += next_order[cells[cell], MONOTONE if end == length else FORWARD]
                    # The jump to the first gap must be paid for sooner or later (Moore and Quirk).
                    at = _gap(covered)
                    future = problem.distortion * abs(end - at) if step < length else 0.0
                    while at < length:
                        stop = at + 1
                        while covered >> stop and not covered >> stop & 1:
                            stop += 1
                        stop = stop if covered >> stop else length
                        future += futures[first + at, stop - at]
                        at = stop + _gap(covered >> stop)
                    for choice in range(cells[cell], cells[cell + 1]):
                        hope = score + future + scores[choice] + estimates[choice]
                        if hope <= floor:  # the orientation's score only takes away
                            break
                        hope += own_order[choice, orientation]
                        if hope <= floor:
                            continue
                        if count < most:
                            slot = count
                            _push(keys, items, count, hope, slot)
                            count += 1
                        else:
                            slot = items[0]
                            _sift(keys, items, count, hope, slot)
                        floor = max(floor, hope - margin, keys[0] if count == most else -np.inf)
                        new = found[base + slot]
                        new.score = score + scores[choice] + own_order[choice, orientation]
                        new.covered, new.future, new.state = covered, future, old.state
                        new.choice, new.previous, new.rival = choice, previous, -1
                        new.start, new.end, new.orientation, new.jump = (
                            start,
                            end,
                            orientation,
                            jump,
                        )
        bounds[sentence + 1] = base + count


@kernel()
def settle(
    starts: Places, stacks: Stacks, step: int, found: Nodes, bounds: Places, used: int
) -> int:
    """Fill the stacks with the best of what was found. Gives the number of nodes now in use.

    Hypotheses are recombined if all that follows scores the same for both. Finished ones all are.
    """
    nodes, width = stacks.nodes, stacks.members.shape[1]
    keys, items = np.empty(len(found)), np.empty(len(found), np.int64)
    tails = np.empty(4 * width + 1, np.int32)  # a hash table of each member's last rival
    for sentence in range(len(starts) - 1):
        count, stack = bounds[sentence + 1] - bounds[sentence], starts[sentence] + sentence + step
        if not count:
            continue
        is_last, size = step == starts[sentence + 1] - starts[sentence], 0
        for n in range(count):
            new = found[bounds[sentence] + n]
            _push(keys, items, n, -new.score - new.future, bounds[sentence] + n)
        tails[:] = -1
        while count and (size < width or is_last):
            nodes[used] = found[items[0]]
            count -= 1
            _sift(keys, items, count, keys[count], items[count])
            new = nodes[used]
            key = new.covered * 1000003 + new.state * 8191 + new.start * 67 + new.end
            place = 0 if is_last else key % len(tails)
            while tails[place] >= 0 and not is_last:
                old = nodes[tails[place]]
                if (
                    old.covered == new.covered
                    and old.state == new.state
                    and old.start == new.start
                    and old.end == new.end
                ):
                    break
                place = (place + 1) % len(tails)
            if tails[place] >= 0:
                nodes[tails[place]].rival = used
            else:
                stacks.members[stack, size] = used
                size += 1
            tails[place] = used
            used += 1
        stacks.sizes[stack] = size
    return used


@kernel()
def best_paths(
    nodes: Nodes, finals: Ids, words: Ids, places: Places, most: int, tries: int, steps: Ids,
    starts: Places, counts: Places,
) -> None:  # fmt: skip
    """Each sentence's best paths that differ in their words, among its ``tries`` best of all.

    Path p has the nodes ``steps[starts[p]:starts[p + 1]]``. A path is an earlier one with a rival
    in place of one node, and the best way to that rival (Koehn 2004, section 3.7).
    """
    room = MOST_WORDS + 1
    paths, spellings = (
        np.empty((tries, room), np.int32),
        np.empty(most, np.int64),
    )  # last step first
    keys, items, path = np.empty(tries * room), np.empty(tries * room, np.int64), 0
    for sentence in range(len(finals)):
        node, turn, cost, waiting = finals[sentence], 0, 0.0, 0
        for attempt in range(tries):
            length = turn
            while nodes[node].choice >= 0:
                paths[attempt, length] = node
                if nodes[node].rival >= 0:
                    loss = nodes[node].score - nodes[nodes[node].rival].score
                    _push(keys, items, waiting, cost + loss, attempt * room + length)
                    waiting += 1
                node = nodes[node].previous
                length += 1
            spelling, at = 0, starts[path]
            for n in range(length):
                steps[at + n] = paths[attempt, length - 1 - n]
                choice = nodes[steps[at + n]].choice
                for place in range(places[choice], places[choice + 1]):
                    spelling = spelling * 1000000007 + words[place]
            is_new = True
            for n in range(counts[sentence]):
                is_new &= spellings[n] != spelling
            if is_new:
                spellings[counts[sentence]], starts[path + 1] = spelling, at + length
                counts[sentence] += 1
                path += 1
            if counts[sentence] == most or not waiting or attempt + 1 == tries:
                break
            cost, parent, turn = keys[0], items[0] // room, items[0] % room
            waiting -= 1
            _sift(keys, items, waiting, keys[waiting], items[waiting])
            for n in range(turn):
                paths[attempt + 1, n] = paths[parent, n]
            node = nodes[paths[parent, turn]].rival
