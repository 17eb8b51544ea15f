"""A trained network as a translator: raw text in, raw text and scores out."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import count, islice
from pathlib import Path

import numpy as np

from fidelign.core.combining import best_combinations
from fidelign.core.compilation import announce_compilation
from fidelign.core.corpus import SentencePair
from fidelign.core.engines import Rendering, Request
from fidelign.core.errors import InputError
from fidelign.core.translation import Attention, Candidate, Marks, PairScore, Translation
from fidelign.hardware.device import Hardware, keep_freed_memory
from fidelign.lexical.ragged import Scores
from fidelign.neural import storage
from fidelign.neural.batches import Pairs, Sequences
from fidelign.neural.decoding import adequacy
from fidelign.neural.decoding.lines import joined, parts, relocated
from fidelign.neural.decoding.phases import Decoding, Ranked
from fidelign.neural.decoding.ranking import Weights
from fidelign.neural.decoding.scoring import BATCH_TOKENS, read_pairs
from fidelign.neural.literals import Masked, tidy
from fidelign.neural.networks.model import Model
from fidelign.neural.rendering import render
from fidelign.options.neural import DetailOptions, TranslateOptions
from fidelign.options.runtime import RuntimeOptions

LONGEST_SCORED = 2000  # pieces a side; time and memory grow with the square of the length
_AT_ONCE = 2000  # lines, candidates or pairs


class NeuralTranslator:
    """A model folder, loaded once and used many times."""

    def __init__(self, folder: Path, runtime: RuntimeOptions) -> None:
        self._hardware = Hardware.choose(runtime, decoding=True)
        self._precision, self._stored = runtime.precision, storage.load(folder)
        self.languages = self._stored.reader.language, self._stored.reader.target_language
        keep_freed_memory()

    def render(self, requests: Sequence[Request], options: TranslateOptions) -> list[Rendering]:
        """See ``Engine``."""
        details = DetailOptions(attention=True)
        return render(
            requests,
            lambda texts: [each.candidates[0] for each in self.stream(texts, options, details)],
        )

    def stream(
        self, lines: Iterable[str], options: TranslateOptions, details: DetailOptions
    ) -> Iterator[Translation]:
        """A translation for each line, reading at most 2,000 lines ahead."""
        stored, lines = self._stored, iter(lines)
        decoding = Decoding(
            self._searcher, stored.lexicon, stored.reader.length_ratio, stored.ranking,
            stored.reconstruction_weight, options, details,
        )  # fmt: skip
        size = min(_AT_ONCE, 10 * _AT_ONCE // (details.n_best or 1))
        chunks = iter(lambda: list(islice(lines, size)), [])
        return (each for chunk in chunks for each in self._translate(chunk, decoding))

    def score(
        self, pairs: Iterable[SentencePair | tuple[str, str]], *, explain: bool = False
    ) -> list[PairScore]:
        """The scores of each (source, target). With ``explain``, its marks too."""
        scores: list[PairScore] = []
        pairs = iter(pairs)
        while chunk := list(islice(pairs, _AT_ONCE)):
            texts = [(tidy(pair[0]), tidy(pair[1])) for pair in chunk]
            for given, (source, target), found in zip(
                chunk, texts, self._score(texts, explain, len(scores)), strict=True
            ):
                marks = found.marks and relocated([found.marks], [source], [target], *given[:2])
                scores.append(found._replace(marks=marks))
        return scores

    @cached_property
    def _searcher(self) -> Model:
        return self._stored.model.for_decoding(self._hardware)

    @cached_property
    def _scorer(self) -> Model:
        """In bf16 a score would move a little with its batch mates, so scoring must ask for it."""
        if self._precision != "auto":
            return self._searcher
        return self._stored.model.for_decoding(replace(self._hardware, precision="fp32"))

    def _translate(self, lines: list[str], decoding: Decoding) -> Iterator[Translation]:
        reader, details = self._stored.reader, decoding.details
        split = [list(parts(line, reader)) or [""] for line in lines]
        texts = list(dict.fromkeys(text for own in split for text in own))
        masked = {text: each for text in texts if (each := reader.masker.mask(text)).has_words}
        sources = Sequences(reader.source.encode([each.text for each in masked.values()]))
        with announce_compilation(), self._hardware.workers(len(decoding.batches(sources))) as pool:
            results = decoding.run(sources, pool)
        found = {text: [self._copied(text, details)] for text in texts if text not in masked}
        for row, (text, each), ranked in zip(count(), masked.items(), results):
            candidates = (self._spelt(each, sources[row].tolist(), one, details) for one in ranked)
            distinct = {one.text: one for one in [*candidates][::-1]}
            found[text] = sorted(distinct.values(), key=lambda one: -one.score)
        if details.explain:
            pairs = [(text, one.text) for text in masked for one in found[text]]
            scores = iter(self._score(pairs, explain=True))
            for text in masked:
                found[text] = [replace(one, marks=next(scores).marks) for one in found[text]]
        for line, own in zip(lines, split, strict=True):
            ways = best_combinations([found[text] for text in own], details.n_best or 1)
            yield Translation(line, [joined(line, own, way) for way in ways])

    def _copied(self, text: str, details: DetailOptions) -> Candidate:
        """For a part that holds nothing to translate."""
        log_r = 0.0 if details.n_best and self._stored.model.reconstructor else None
        features = dict.fromkeys(Weights._fields, 0.0) if details.n_best else None
        marks = Marks() if details.explain else None
        return Candidate(text, 0.0, 0.0, log_r, features, [] if details.attention else None, marks)

    def _spelt(
        self, masked: Masked, source: list[int], ranked: Ranked, details: DetailOptions
    ) -> Candidate:
        reader = self._stored.reader
        text = masked.restore(reader.target.decode(ranked.pieces))
        candidate = Candidate(text, float(ranked.score), ranked.log_p)
        if details.n_best and ranked.features is not None:
            log_r = None if math.isnan(ranked.log_r) else float(ranked.log_r)
            features = dict(zip(Weights._fields, ranked.features.tolist(), strict=True))
            candidate = replace(candidate, log_r=log_r, features=features)
        if ranked.attention is not None:
            sides = reader.source.spell(source), reader.target.spell(ranked.pieces)
            inverse = ranked.inverse_attention
            weights = _rounded(ranked.attention), None if inverse is None else _rounded(inverse)
            shown = Attention(masked.fill(sides[0]), masked.fill(sides[1]), *weights)
            candidate = replace(candidate, attention=[shown])
        return candidate

    def _score(
        self, texts: Sequence[tuple[str, str]], explain: bool, before: int = 0
    ) -> Iterator[PairScore]:
        stored, reader = self._stored, self._stored.reader
        masked = [reader.masker.mask_pair(*pair) for pair in texts]
        source = Sequences(reader.source.encode([pair[0].text for pair in masked]))
        target = Sequences(reader.target.encode([pair[1].text for pair in masked]))
        too_long = np.flatnonzero(np.maximum(source.lengths, target.lengths) > LONGEST_SCORED)
        if len(too_long):
            raise InputError(
                f"pair {before + too_long[0] + 1:,} is longer than {LONGEST_SCORED:,} pieces. "
                "Split it into sentences with: fidelign align"
            )
        model, batches = self._scorer, len(source.pieces) // BATCH_TOKENS + 1
        with announce_compilation(), self._hardware.workers(batches) as pool:
            readings = read_pairs(model, Pairs(source, target), pool, bool(model.reconstructor))
        for row, reading in enumerate(readings):
            links, marks = stored.lexicon.links(source[row], target[row]), None
            if explain:
                sides = map(
                    adequacy.words_of, texts[row], masked[row], (reader.source, reader.target)
                )
                marks = adequacy.mark(reading, links, *sides)
            log_r = None if reading.log_r is None else float(reading.log_r.sum())
            yield PairScore(
                adequacy.score(reading, links), float(reading.log_p.sum()), log_r, marks
            )


def _rounded(weights: Scores) -> list[list[float]]:
    return list(weights.astype(float).round(5).tolist())
