"""The best translations of a batch of sentences, under given weights."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fidelign.lexical.ragged import Ids, Places, Scores, offsets
from fidelign.ngrams.automaton import Automaton
from fidelign.ngrams.grams import END
from fidelign.phrase import kernels
from fidelign.phrase.choices import LN_10, Choices
from fidelign.phrase.extraction import FORWARD, MONOTONE, ORIENTATIONS
from fidelign.phrase.features import (
    DISTORTION,
    LANGUAGE_MODEL,
    LOCAL,
    NAMES,
    NEXT_ORDER,
    OWN_ORDER,
    Weights,
)
from fidelign.phrase.kernels import NODE, Nodes, Problem, Stacks
from fidelign.phrase.reading import Sentence
from fidelign.phrase.table import LONGEST

REACH = 7  # words. A phrase that leaves a gap ends within so many of where the gap starts
_STACK, _PROPOSALS = 3, 20  # hypotheses for each unit of the beam
_MARGIN = 6  # times the language model's weight and the logarithm of the beam
_TRIES = 8  # paths that are read for each distinct one that is wanted
_BATCH = 200_000  # proposals in all
_END = np.array([END], np.int32)


class Paths(NamedTuple):
    """Sentence s has the paths from ``firsts[s]``, best first, and path p its ``starts[p]``."""

    firsts: Places
    starts: Places
    steps: Ids  # choices, in the order of the translation
    features: Scores  # [paths, features]


def batches(sentences: Sequence[Sentence], beam: int) -> Iterator[Sequence[Sentence]]:
    """Large enough to hide Python's share of the work, and small enough to stay in the cache."""
    first = words = 0
    for end, sentence in enumerate(sentences, 1):
        words += len(sentence.words)
        if words * max(beam, 10) * _PROPOSALS >= _BATCH or end == len(sentences):
            yield sentences[first:end]
            first, words = end, 0


def search(choices: Choices, automaton: Automaton, weights: Weights, beam: int, most: int) -> Paths:
    """Up to ``most`` different translations of each sentence."""
    starts, count = choices.starts, len(choices.sentences)
    problem, order = _problem(choices, weights)
    lengths, proposals = np.diff(starts), beam * _PROPOSALS
    stacks = Stacks(
        np.empty(1 + starts[-1] * proposals, NODE),
        np.zeros((starts[-1] + count, beam * _STACK), np.int32),
        np.zeros(starts[-1] + count, np.int32),
        np.zeros((starts[-1] + 1, lengths.max() + 1)),
    )
    kernels.estimate_futures(problem, stacks.futures)
    stacks.nodes[:1] = 0
    stacks.nodes["choice"][0], stacks.nodes["state"][0] = -1, automaton.start
    stacks.sizes[starts[:-1] + np.arange(count)] = used = 1
    room, bounds = np.empty(count * proposals, NODE), np.zeros(count + 1, np.int64)
    firsts, ends = choices.places[order], choices.places[order + 1]
    margin = _MARGIN * abs(weights[LANGUAGE_MODEL]) * np.log1p(beam) + 1
    margin = margin if most == 1 else np.inf  # a list needs the runners-up, however far behind
    for step in range(1, lengths.max() + 1):
        kernels.propose(problem, stacks, step, proposals, margin, room, bounds)
        found = room[: bounds[-1]]
        chosen = found["choice"]
        scores, states, _ = automaton.extend(
            found["state"], choices.words, firsts[chosen], ends[chosen]
        )
        last = np.flatnonzero(np.repeat(lengths == step, np.diff(bounds)))
        zeros = np.zeros(len(last), np.int64)
        scores[last] += automaton.extend(states[last], _END, zeros, zeros + 1).scores
        found["language"], found["state"] = scores * LN_10, states
        found["score"] += scores * (LN_10 * weights[LANGUAGE_MODEL])
        used = kernels.settle(starts, stacks, step, found, bounds, used)

    nodes = stacks.nodes[:used]
    nodes["choice"][1:] = order[nodes["choice"][1:]]
    finals = stacks.members[starts[1:] + np.arange(count), 0]
    steps = np.empty(starts[-1] * most, np.int32)
    places, counts = np.zeros(count * most + 1, np.int64), np.zeros(count, np.int64)
    tries = 1 + (most - 1) * _TRIES
    kernels.best_paths(
        nodes, finals, choices.words, choices.places, most, tries, steps, places, counts
    )
    places = places[: counts.sum() + 1]
    taken = nodes[steps[: places[-1]]]
    features = _features(choices, taken, places, np.repeat(lengths, counts))
    return Paths(offsets(counts), places, taken["choice"].copy(), features)


def _problem(choices: Choices, weights: Weights) -> tuple[Problem, Places]:
    """With the choices in a new order, which is also given."""
    own_order = choices.own_order * weights[OWN_ORDER : OWN_ORDER + ORIENTATIONS]
    next_order = choices.next_order * weights[NEXT_ORDER : NEXT_ORDER + ORIENTATIONS]
    best_order = own_order.max(1)  # moved into the score, so that the order only takes away
    scores = np.einsum("cf,f->c", choices.features, weights[:LOCAL]) + best_order
    estimates = choices.estimates * weights[LANGUAGE_MODEL]
    order = np.lexsort((-scores - estimates, choices.cells))
    problem = Problem(
        choices.starts,
        choices.walls,
        choices.ordered,
        offsets(np.bincount(choices.cells, minlength=choices.starts[-1] * LONGEST)),
        LONGEST,
        scores[order],
        estimates[order],
        (own_order - best_order[:, None])[order],
        next_order[order],
        float(weights[DISTORTION]),
        REACH,
    )
    return problem, order


def _features(choices: Choices, steps: Nodes, starts: Places, lengths: Places) -> Scores:
    """Of paths, from their steps and the lengths of their sources."""
    chosen, own, rows = steps["choice"], steps["orientation"], np.arange(len(steps))
    following = np.roll(own, -1)
    following[starts[1:] - 1] = np.where(steps["end"][starts[1:] - 1] == lengths, MONOTONE, FORWARD)
    features = np.zeros((len(steps), len(NAMES)), np.float32)
    features[:, :LOCAL] = choices.features[chosen]
    features[:, LANGUAGE_MODEL], features[:, DISTORTION] = steps["language"], steps["jump"]
    features[rows, OWN_ORDER + own] = choices.own_order[chosen, own]
    features[rows, NEXT_ORDER + following] = choices.next_order[chosen, following]
    return np.add.reduceat(features, starts[:-1])
