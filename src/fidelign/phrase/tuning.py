"""Weights that give the dev pairs the highest expected BLEU (after Smith and Eisner 2006).

Unlike the BLEU of the best translations, that is smooth. So it has a gradient, and a prior can hold
the weights near their defaults by as much as the dev pairs are few.
"""

import time
from collections.abc import Sequence
from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np

from fidelign.core.compilation import kernel
from fidelign.core.engines import Request
from fidelign.core.progress import log
from fidelign.lexical.ragged import Ids, Places, Ragged, Scores, expand, offsets
from fidelign.phrase.choices import Choices, gather, target_words
from fidelign.phrase.decoder import Decoder
from fidelign.phrase.features import DEFAULTS, Weights
from fidelign.phrase.kernels import MOST_WORDS
from fidelign.phrase.reading import NO_WORD, Sentence, Word
from fidelign.phrase.search import batches, search
from fidelign.phrase.table import mixed

_ROUNDS, _BEAM, _LISTED = 4, 5, 50
_STEPS, _RATE = 60, 0.05  # of Adam, in each round
_PRIOR = 1  # sentences' worth of log BLEU, for each squared unit of distance from the defaults
_ORDER = 4


class Lists(NamedTuple):
    """Translations: the sentence that each is of, its features, and its counts for BLEU."""

    sentences: Places
    features: Scores
    counts: Scores  # the matched n-grams of each order, then all of them


def tune(
    decoder: Decoder, dev: Sequence[tuple[str, str]], pool: Executor, deadline: float
) -> tuple[Weights, int]:
    """Also gives how many rounds there were. None starts that would end after the deadline."""
    model, sentences, references = decoder.model, [], []
    for source, target in dev:
        parts = decoder.reader.sentences(Request(source))
        if 0 < len(words := [word for each in parts for word in each.words]) <= MOST_WORDS:
            sentences.append(Sentence(words))
            right = target_words(Word(NO_WORD, (0, 0), target, is_fixed=True))
            references.append([model.target_numbers.get(word, 0) for word in right])
    if not sentences or time.monotonic() > deadline:
        return DEFAULTS, 0
    lengths = np.array(list(map(len, references)))
    wanted = Ragged(np.array([n for own in references for n in own], np.int32), offsets(lengths))
    gathered = list(pool.map(lambda batch: gather(model, batch), batches(sentences, _BEAM)))
    firsts = offsets(np.array([len(each.sentences) for each in gathered]))

    def listed(choices: Choices, first: int) -> Lists:
        paths = search(choices, model.automaton, weights, _BEAM, _LISTED)
        owners = first + np.repeat(np.arange(len(choices.sentences)), np.diff(paths.firsts))
        spans = choices.places[paths.steps], choices.places[paths.steps + 1]
        found = Ragged(choices.words[expand(*spans)[1]], offsets(spans[1] - spans[0])[paths.starts])
        return Lists(owners, paths.features, count_matches(found, owners, wanted))

    weights, lists, rounds, took = DEFAULTS, list[Lists](), 0, 0.0
    while rounds < _ROUNDS and (started := time.monotonic()) + took < deadline:
        lists = [_merged([*lists, *pool.map(listed, gathered, firsts)])]
        weights = optimise(lists[0], float(lengths.sum()), weights)
        rounds, took = rounds + 1, time.monotonic() - started
        log.info(f"tuning: round {rounds} of {_ROUNDS}")
    return weights, rounds


def optimise(lists: Lists, length: float, weights: Weights) -> Weights:
    """Climb from these weights. ``length`` is that of all the references."""
    starts = np.flatnonzero(np.diff(lists.sentences, prepend=-1))
    sizes = np.diff(starts, append=len(lists.sentences))
    features = np.ascontiguousarray(
        (lists.features - np.repeat(lists.features[starts], sizes, 0)).T
    )
    counts = np.ascontiguousarray(lists.counts.T)
    mean, square = np.zeros_like(weights), np.zeros_like(weights)
    for step in range(1, _STEPS + 1):
        scores = np.einsum("f,fn->n", weights.astype(np.float32), features)
        chances = np.exp((scores - np.repeat(np.maximum.reduceat(scores, starts), sizes)).clip(-30))
        chances /= np.repeat(np.add.reduceat(chances, starts), sizes)
        expected = np.einsum("cn,n->c", counts, chances) + 1
        slopes = np.repeat([1, -1], _ORDER) / expected / _ORDER  # of log BLEU, by each count
        shortness = 1 / (1 + np.exp(np.clip(200 * (expected[_ORDER] / length - 1), -30, 30)))
        slopes[_ORDER] += shortness * length / expected[_ORDER] ** 2  # a rounded brevity penalty
        gains = np.einsum("c,cn->n", slopes.astype(np.float32), counts)
        gains -= np.repeat(np.add.reduceat(gains * chances, starts), sizes)
        gradient = np.einsum("fn,n->f", features, gains * chances).astype(np.float64)
        gradient -= 2 * _PRIOR / len(starts) * (weights - DEFAULTS)
        mean, square = 0.8 * mean + 0.2 * gradient, 0.95 * square + 0.05 * gradient**2
        pace = _RATE * (1 - step / (_STEPS + 1)) / (1 - 0.8**step)
        weights = weights + pace * mean / (np.sqrt(square / (1 - 0.95**step)) + 1e-9)
    return weights


def _merged(parts: Sequence[Lists]) -> Lists:
    """By sentence, and each translation once."""
    whole = Lists(*map(np.concatenate, zip(*parts, strict=True)))
    keys = np.zeros(len(whole.sentences), np.uint64)
    for column in whole.features.T:
        keys = mixed(keys, column.view(np.uint32).astype(np.uint64))
    keys = whole.sentences.astype(np.uint64) << np.uint64(44) | keys >> np.uint64(20)
    kept = np.unique(keys, return_index=True)[1]
    return Lists(whole.sentences[kept], whole.features[kept], whole.counts[kept])


def count_matches(found: Ragged, owners: Places, wanted: Ragged) -> Scores:
    """BLEU's counts for each translation, against its owner's reference."""
    counts = np.zeros((len(owners), 2 * _ORDER), np.float32)
    _count(*found, owners, *wanted, np.zeros(np.diff(wanted.starts).max(), np.int64), counts)
    return counts


@kernel()
def _count(
    found: Ids, starts: Places, owners: Places, wanted: Ids, bounds: Places, taken: Places,
    counts: Scores,
) -> None:  # fmt: skip
    """``taken`` has a bit for each order whose n-gram from a place of the reference is used up."""
    for row in range(len(owners)):
        first, end, stop = bounds[owners[row]], bounds[owners[row] + 1], starts[row + 1]
        taken[: end - first] = 0
        for at in range(starts[row], stop):
            matched = 0
            for place in range(first, end):
                n = 0
                while (
                    n < min(_ORDER, stop - at, end - place) and found[at + n] == wanted[place + n]
                ):
                    n += 1
                new = (1 << n) - 1 & ~taken[place - first] & ~matched
                taken[place - first] |= new
                matched |= new
            for n in range(min(_ORDER, stop - at)):
                counts[row, n] += matched >> n & 1
                counts[row, _ORDER + n] += 1
