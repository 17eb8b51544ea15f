"""The chance of each link, given the whole sentence pair: Vogel, Ney and Tillmann's (1996) model.

Each word of one side is explained by a word of the other, or by none, and the state is the last
word that explained any (Och and Ney 2003). Both directions then learn from what they agree on
(Liang, Taskar and Klein 2006).
"""

import math

import numpy as np

from fidelign.core.compilation import kernel
from fidelign.lexical.linking.arrays import REACH, Moves, Pieces, Settings, Soft
from fidelign.lexical.ragged import Ids, Scores

F, U = np.float32, np.uint64
_FADING = 0.25  # for each word that a jump goes beyond REACH


@kernel(error_model="numpy", fastmath=True)
def near_diagonal(odds: Scores, turned: bool, pieces: Pieces, settings: Settings) -> Scores:
    """``walk`` for a model in which words only prefer the same share of the sentence."""
    chances = np.empty_like(odds)
    longest = (pieces.spans[:, 1] - pieces.spans[:, 0]).max()
    rising, near = np.empty(longest, np.float32), np.empty(longest, np.float32)
    for piece, (a, b, c, d) in enumerate(pieces.spans):
        n, m, first = b - a, d - c, pieces.cells[piece]
        down, across = (1, n) if turned else (m, 1)
        for i in range(n):
            rising[i] = math.exp(settings.pull * (i + 0.5) / n)
        for j in range(m):
            own, total = F(math.exp(settings.pull * (j + 0.5) / m)), F(0)
            for i in range(n):
                near[i] = min(rising[i], own) / max(rising[i], own)
                total += near[i] * (odds[first + i * down + j * across] + F(settings.first_null))
            for i in range(n):
                cell = first + i * down + j * across
                chances[cell] = near[i] * odds[cell] / total
    return chances


@kernel(error_model="numpy", fastmath=True)
def walk(
    odds: Scores, turned: bool, pieces: Pieces, last: Soft,
    classes: tuple[Ids, Ids], moves: Moves, settings: Settings,
) -> Scores:  # fmt: skip
    """For each cell, the chance that its source word explains its target word.

    If the pieces are ``turned``, the cells still lie as they did. A word that the ``last`` links
    gave to another is less likely, which stands in for a model of fertility.
    """
    chances = np.zeros_like(odds)
    size = (pieces.spans[:, 1::2] - pieces.spans[:, ::2]).max() + 1
    scores, steps = np.empty((size, size), np.float32), np.empty((size, size), np.float32)
    masses, states = np.empty((size, size), np.float32), np.empty((size, size + 1), np.int32)
    spare = np.empty((4, 2 * size + 2 * REACH), np.float32)
    writing = _spread(moves.writing, size)
    crowding = F(settings.crowding)
    for piece, (a, b, c, d) in enumerate(pieces.spans):
        given, written, first = pieces.source[a:b], pieces.target[c:d], pieces.cells[piece]
        n, m = b - a, d - c
        down, across = (1, n) if turned else (m, 1)
        taken = spare[0]
        taken[:n] = 0
        for at in range(last.starts[piece], last.starts[piece + 1]):
            taken[last.rows[at]] += last.chances[at]
        for i in range(n):
            free = F(1) - crowding * min(taken[i], F(1))
            for j in range(m):
                scores[j, i] = odds[U(first + i * down + j * across)] * free
        for at in range(last.starts[piece], last.starts[piece + 1]):
            row, column = np.int64(last.rows[at]), np.int64(last.columns[at])
            free = F(1) - crowding * min(taken[row] - last.chances[at], F(1))
            scores[column, row] = odds[first + row * down + column * across] * free
        _steps(given, classes[0], moves, steps)
        _forward(
            scores,
            steps,
            written,
            classes[1],
            writing,
            moves.nulls,
            n,
            masses,
            states,
            spare,
            F(settings.beam),
        )

        # Backward, over the states that the beam kept. State 0 is the start, and i + 1 is word i.
        later, now, staying = spare[2], spare[3], spare[1]
        total = F(1e-30)
        for state in states[m, 1 : states[m, 0] + 1]:
            total += steps[state, n] * masses[m, state]
        for state in states[m, 1 : states[m, 0] + 1]:
            later[state] = steps[state, n] / total
        for j in range(m - 1, -1, -1):
            kind, count = classes[1][written[j]], states[j, 0]
            for at in range(1, count + 1):
                state = states[j, at]
                now[state] = later[state] * staying[j] if masses[j + 1, state] > 0 else F(0)
            for following in range(1, states[j + 1, 0] + 1):
                i = states[j + 1, following] - 1
                if i < 0:
                    continue
                ahead, total = later[i + 1] * scores[j, i], F(0)
                for at in range(1, count + 1):
                    state = U(states[j, at])
                    step = ahead * steps[state, U(i)] * writing[kind, U(size + i + 1) - state]
                    now[state] += step
                    total += step * masses[j, state]
                chances[first + i * down + j * across] = total
            later, now = now, later
    return chances


@kernel(inline="always")
def _kind(jump: int) -> int:
    return min(max(jump, -REACH), REACH) + REACH


@kernel()
def _spread(factors: Scores, size: int) -> Scores:
    """A column for every jump from ``-size`` to ``size``."""
    spread = np.empty((len(factors), 2 * size + 1), np.float32)
    for row in range(len(factors)):
        for jump in range(-size, size + 1):
            spread[row, size + jump] = factors[row, _kind(jump)]
    return spread


@kernel(error_model="numpy", fastmath=True, inline="always")
def _steps(given: Ids, classes: Ids, moves: Moves, steps: Scores) -> None:
    """The odds of going from each state to each word, and to the end."""
    n, edge = len(given), len(moves.leaving) - 1
    for state in range(n + 1):
        left = U(classes[given[state - 1]] if state else edge)
        for i in range(n + 1):
            jump, reached = i + 1 - state, U(classes[U(given[i])] if i < n else edge)
            kind = U(_kind(jump))
            odds = moves.jumps[kind] * moves.leaving[left, kind] * moves.reaching[reached, kind]
            steps[state, i] = odds / (F(1) + F(_FADING) * F(max(abs(jump) - REACH, 0)))


@kernel(error_model="numpy", fastmath=True, inline="always")
def _forward(
    scores: Scores, steps: Scores, written: Ids, classes: Ids, writing: Scores, nulls: Scores,
    n: int, masses: Scores, states: Ids, spare: Scores, beam: np.float32,
) -> None:  # fmt: skip
    """Fill in each state's mass before each word. A row of ``states`` is a count, then the list.

    The scores, and the odds of staying in ``spare[1]``, are scaled so that the masses sum to 1.
    """
    reach, middle = spare[0], writing.shape[1] // 2
    masses[0, : n + 1] = 0
    masses[0, 0], states[0, 0], states[0, 1] = 1, 1, 0
    for j, word in enumerate(written):
        reach[:n] = 0
        for at in range(1, states[j, 0] + 1):
            state, kind = U(states[j, at]), U(classes[word])
            mass, shift = masses[j, state], U(middle + 1) - state
            for i in range(U(n)):
                reach[i] += mass * steps[state, i] * writing[kind, shift + i]
        total = nulls[word]
        for i in range(n):
            total += reach[i] * scores[j, i]
        scale = F(1) / total
        spare[1, j] = staying = nulls[word] * scale
        masses[j + 1, 0] = masses[j, 0] * staying
        for i in range(n):
            scores[j, i] *= scale
            masses[j + 1, i + 1] = masses[j, i + 1] * staying + reach[i] * scores[j, i]
        count = 0
        for new in range(n + 1):
            kept = masses[j + 1, new] > beam
            masses[j + 1, new] *= F(kept)
            states[j + 1, U(count + 1)] = new
            count += kept
        states[j + 1, 0] = count


@kernel(error_model="numpy", fastmath=True)
def agree(
    onward: Scores, back: Scores, pieces: Pieces, softness: float, dissent: float,
    grain: float, seed: int,
) -> Soft:  # fmt: skip
    """The links that both directions believe.

    One fainter than ``grain`` is rounded up to that or down to nothing, at random and without
    bias. So a word has few links, however unsure the model is.
    """
    rows, columns = np.empty(len(back), np.uint16), np.empty(len(back), np.uint16)
    chances, starts = np.empty(len(back), np.float32), np.zeros(len(pieces.spans) + 1, np.int64)
    for cell in range(len(back)):
        both = onward[cell] * back[cell]
        either = F(dissent) * (onward[cell] + back[cell])
        chances[cell] = min(both + F(softness) * (np.sqrt(both) - both) + either, F(1))
    count, at, state = U(0), U(0), U(seed)
    for piece, (a, b, c, d) in enumerate(pieces.spans):
        for i in range(b - a):
            for j in range(d - c):
                state = state * U(6364136223846793005) + U(1442695040888963407)
                chance, drawn = chances[at], F(np.int32(state >> U(40))) * F(grain / (1 << 24))
                rows[count], columns[count], chances[count] = i, j, max(chance, F(grain))
                count += U(chance > drawn)
                at += U(1)
        starts[piece + 1] = count
    return Soft(starts, rows[:count].copy(), columns[:count].copy(), chances[:count].copy())


@kernel(error_model="numpy", fastmath=True)
def count_jumps(
    pieces: Pieces, soft: Soft, classes: tuple[Ids, Ids], jumps: Scores, linked: Scores
) -> None:
    """Add to the jumps [leaving, reaching or writing; class; jump] between each word's best links.

    ``linked`` gets each target word's tokens, and how many of them have a link.
    """
    longest = (pieces.spans[:, 3] - pieces.spans[:, 2]).max()
    best, sure = np.zeros(longest, np.int64), np.zeros((2, longest), np.float32)
    edge = jumps.shape[1] - 1
    for piece, (a, b, c, d) in enumerate(pieces.spans):
        sure[:, : d - c] = 0
        for at in range(soft.starts[piece], soft.starts[piece + 1]):
            j = soft.columns[at]
            sure[1, j] += soft.chances[at]
            if soft.chances[at] > sure[0, j]:
                best[j], sure[0, j] = soft.rows[at], soft.chances[at]
        before, left, trust = -1, edge, F(1)
        for j, word in enumerate(pieces.target[c:d]):
            linked[0, word] += 1
            linked[1, word] += min(sure[1, j], 1)
            if sure[0, j] > 0.25:
                kind, reached = _kind(best[j] - before), classes[0][pieces.source[a + best[j]]]
                for role, own in enumerate((left, np.int64(reached), np.int64(classes[1][word]))):
                    jumps[role, own, kind] += trust * sure[0, j]
                before, left, trust = best[j], reached, sure[0, j]
        jumps[0, left, _kind(b - a - before)] += trust
        jumps[1, edge, _kind(b - a - before)] += trust
