"""Learning a model from a corpus by expectation maximisation.

A large corpus is learnt from a sample that grows, so that most of it is read only a few times.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np

from fidelign.core.progress import log
from fidelign.lexical.linking.arrays import Pieces, Settings, Soft
from fidelign.lexical.linking.model import Counts, Model, count
from fidelign.lexical.linking.traits import Traits
from fidelign.lexical.ragged import Ragged, expand, offsets

LONGEST = 400  # words on a side of a piece
_CHUNK = 100_000  # cells, which stay in the processor's cache
_FIRST_SAMPLE = 1_500_000  # cells
_DIAGONAL_ROUNDS, _JUMPING_ROUNDS, _GROWTH, _LAST_ROUNDS = 5, 5, 3, 2
_FINEST, _COARSEST = 0.03, 0.15  # grains
_TOLD = 20_000_000  # cells, from which progress is shown


class Chunk(NamedTuple):
    """Neighbouring pieces, and the number of the sentence pair that each is from."""

    pieces: Pieces
    sentences: np.ndarray


def cut_up(source: Ragged, target: Ragged) -> list[Chunk]:
    """Pairs with an empty side have no piece. A very long one is cut in proportion."""
    sizes = np.diff(source.starts), np.diff(target.starts)
    parts = np.where(np.minimum(*sizes) > 0, -(-np.maximum(*sizes) // LONGEST), 0)
    sentences, part = expand(np.zeros_like(parts), parts)
    spans = np.column_stack([
        side.starts[sentences] + size[sentences] * (part + end) // parts[sentences]
        for side, size in zip((source, target), sizes, strict=True)
        for end in (0, 1)
    ])  # fmt: skip
    cells = (spans[:, 1] - spans[:, 0]) * (spans[:, 3] - spans[:, 2])
    spans, sentences, cells = spans[cells > 0], sentences[cells > 0], cells[cells > 0]
    cuts = np.flatnonzero(np.diff(np.cumsum(cells) // _CHUNK)) + 1
    return [
        Chunk(Pieces(source.values, target.values, own, offsets(size)), numbers)
        for own, size, numbers in zip(
            *(np.split(each, cuts) for each in (spans, cells, sentences)), strict=True
        )
        if len(own)
    ]


def no_links(pieces: Pieces) -> Soft:
    """What a chunk has before it is first read."""
    places = np.zeros(0, np.uint16)
    return Soft(np.zeros(len(pieces.cells), np.int64), places, places, np.zeros(0, np.float32))


def learn(
    chunks: Sequence[Chunk], traits: tuple[Traits, Traits], seed: int, pool: Executor,
    settings: Settings, quick: bool,
) -> tuple[Counts, list[Soft]]:  # fmt: skip
    """The counts, and each chunk's part of them. They do not depend on the number of threads."""
    chance = np.random.default_rng(seed)
    order, pieces = chance.permutation(len(chunks)).tolist(), [each.pieces for each in chunks]
    soft, counts = list(map(no_links, pieces)), count([], traits)
    rounds = list(_rounds(len(chunks), quick))
    for number, (size, jumping) in enumerate(rounds, 1):
        if size * _CHUNK > _TOLD:
            log.info(f"learning word links: round {number} of {len(rounds)}")
        model, sample = Model.of(counts, traits, settings, jumping), order[:size]
        grain = float(np.clip(_FINEST * (size * _CHUNK / _FIRST_SAMPLE) ** 0.5, _FINEST, _COARSEST))

        def read(chunk: int, seed: int, model: Model = model, grain: float = grain) -> None:
            own, last = pieces[chunk], soft[chunk]
            cells = model.chances(model.weigh(own, last), own, last)
            soft[chunk] = model.agree(cells, own, grain, seed)

        list(pool.map(read, sample, chance.integers(1 << 62, size=size).tolist()))
        counts = count([(pieces[chunk], soft[chunk]) for chunk in sample], traits)
    return counts, soft


def _rounds(chunks: int, quick: bool) -> Iterator[tuple[int, bool]]:
    """How many chunks each round reads, and whether it models jumps."""
    first = size = min(chunks, _FIRST_SAMPLE // _CHUNK // (2 if quick else 1))
    yield from [(size, False)] * _DIAGONAL_ROUNDS + [(size, True)] * _JUMPING_ROUNDS
    while (size := size * _GROWTH) < chunks / 1.5:
        yield size, True
    yield from [(chunks, True)] * (1 if quick and chunks > 4 * first else _LAST_ROUNDS)
