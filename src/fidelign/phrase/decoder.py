"""Requests in, written translations out: reading, searching and writing, over threads."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from fidelign.core.engines import Request
from fidelign.lexical.ragged import Scores
from fidelign.phrase import confidence
from fidelign.phrase.choices import gather
from fidelign.phrase.features import Weights
from fidelign.phrase.model import PhraseModel
from fidelign.phrase.reading import Reader, Sentence
from fidelign.phrase.search import batches, search
from fidelign.phrase.spelling import Piece
from fidelign.phrase.writing import pieces_of


class Version(NamedTuple):
    """One translation of one sentence."""

    sentence: Sentence
    pieces: list[Piece]
    features: Scores
    score: float


class Decoder:
    """A model that is ready to translate."""

    def __init__(self, model: PhraseModel) -> None:
        self.model, self.reader, self._automaton = model, Reader(model), model.automaton

    def decode(
        self, requests: Sequence[Request], weights: Weights, beam: int, most: int, pool: Executor
    ) -> Iterator[list[list[Version]]]:
        """For each request, the best versions of each of its sentences."""
        split = list(map(self.reader.sentences, requests))

        def work(batch: Sequence[Sentence]) -> list[list[Version]]:
            choices = gather(self.model, batch)
            paths = search(choices, self._automaton, weights, beam, most)
            steps, scores = np.split(paths.steps, paths.starts[1:-1]), paths.features @ weights
            return [
                [
                    Version(
                        batch[row],
                        pieces_of(self.model, choices, row, steps[path].tolist()),
                        paths.features[path],
                        float(scores[path]),
                    )
                    for path in range(first, end)
                ]
                for row, (first, end) in enumerate(pairwise(paths.firsts))
            ]

        done = pool.map(work, batches([each for own in split for each in own], beam))
        found = (versions for batch in done for versions in batch)
        return (list(islice(found, len(own))) for own in split)


def evidence(versions: Sequence[Version]) -> Weights:
    """What a text's confidence rests on. Its sentences count by their length."""
    rows = [confidence.describe(each.sentence, each.features) for each in versions]
    return np.asarray(np.average(rows, 0, [len(each.sentence.words) for each in versions]))
