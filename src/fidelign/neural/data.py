"""From sentence pairs to what training reads: subword models, training pairs and dev pairs."""

import random
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from fidelign.core.corpus import SentencePair
from fidelign.core.errors import InputError
from fidelign.core.progress import log
from fidelign.core.threads import thread_pool
from fidelign.neural import recipe
from fidelign.neural.batches import Pairs, Sequences
from fidelign.neural.budget import Budget
from fidelign.neural.subwords import Subwords

_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.02, 300
# How much text is used for each second of the budget, so that preparation stays a small part.
_SAMPLE_CHARACTERS, _DEV_CHARACTERS = 10_000, 400
_ENCODING_SHARE = 0.05  # of the budget; far more text is encoded by then than can be trained on


@dataclass(frozen=True)
class TrainingData:
    """Everything that training needs from the corpus."""

    source: Subwords
    target: Subwords
    training: Pairs
    dev: Pairs


def prepare(
    corpus: Iterable[SentencePair], dev: Iterable[SentencePair] | None, budget: Budget, seed: int
) -> TrainingData:
    """Learn subwords and encode. Without ``dev``, a little of the corpus is held out."""
    chance = random.Random(seed)
    pairs = _shuffled(corpus, chance)
    if len(pairs) < 2:
        raise InputError("the corpus has fewer than two pairs with text on both sides")
    if dev is None:
        held_out = min(max(round(_HELD_OUT_SHARE * len(pairs)), 1), _MOST_HELD_OUT)
        dev_pairs, pairs = pairs[:held_out], pairs[held_out:]
    else:
        dev_pairs = _shuffled(dev, chance)
    sizes = np.cumsum([len(pair.source) for pair in dev_pairs])
    dev_pairs = dev_pairs[: 1 + np.searchsorted(sizes, _DEV_CHARACTERS * budget.seconds)]

    def learn(texts: Sequence[str]) -> Subwords:
        sample = round(min(max(_SAMPLE_CHARACTERS * budget.seconds, 1e5), 1e7))
        return Subwords.learn(texts, recipe.merges(min(sum(map(len, texts)), sample)), sample)

    with thread_pool(2) as pool:
        source, target = pool.map(learn, ([p.source for p in pairs], [p.target for p in pairs]))
    deadline = budget.elapsed() + max(_ENCODING_SHARE * budget.seconds, 0.5)
    in_time = takewhile(lambda _: budget.elapsed() < deadline, pairs)
    training = _encode(in_time, source, target)
    if not len(training):
        raise InputError(
            f"every pair in the corpus is longer than {recipe.LONGEST} pieces. "
            "Split it into sentences with: fidelign align"
        )
    if len(training) < len(pairs):
        log.info(
            f"using {len(training):,} of {len(pairs):,} pairs: the rest are longer than "
            f"{recipe.LONGEST} pieces, or beyond what the time allows"
        )
    return TrainingData(source, target, training, _encode(dev_pairs, source, target))


def _shuffled(pairs: Iterable[SentencePair], chance: random.Random) -> list[SentencePair]:
    usable = [pair for pair in pairs if pair.source.strip() and pair.target.strip()]
    chance.shuffle(usable)
    return usable


def _encode(pairs: Iterable[SentencePair], source: Subwords, target: Subwords) -> Pairs:
    kept: list[tuple[array[int], array[int]]] = []
    for pair in pairs:
        sides = source.encode(pair.source), target.encode(pair.target)
        if max(map(len, sides)) <= recipe.LONGEST:
            kept.append((array("i", sides[0]), array("i", sides[1])))
    return Pairs(Sequences(pair[0] for pair in kept), Sequences(pair[1] for pair in kept))
