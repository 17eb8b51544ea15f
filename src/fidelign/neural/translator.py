"""A trained model as users see it: raw text in, raw text and scores out."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from fidelign.core.corpus import SentencePair
from fidelign.core.errors import InputError
from fidelign.core.files import PathLike
from fidelign.core.spacing import join
from fidelign.hardware import Hardware
from fidelign.neural import storage
from fidelign.neural.batches import Pairs, Rows, Sequences, cut
from fidelign.neural.ranking import likelihood, reconstruction_scores
from fidelign.neural.scoring import score_pairs
from fidelign.neural.search import beam_search
from fidelign.neural.subwords import PAD
from fidelign.options import Device, Precision, RuntimeOptions, TranslateOptions
from fidelign.text.splitting import halve, split_sentences

LONGEST_SCORED = 5000  # pieces a side; the time grows with the square of the length
_ADEQUACY_WEIGHT = 2  # of log R; chosen on Multi30k's dev split, cut and shuffled
_LONGEST_WORD = 30  # characters that are never cut apart
_LINES_AT_ONCE = 2000
_SEARCH_TOKENS = 5000  # source pieces times the beam, in one batch


class PairScore(NamedTuple):
    """How well a target translates its source. Logarithms are natural, and higher is better."""

    adequacy: float  # log P per target piece, plus twice log R per source piece
    log_p: float
    log_r: float


class Translator:
    """A model folder, loaded once and used many times. See ``RuntimeOptions``."""

    def __init__(
        self,
        model: PathLike,
        *,
        device: Device = RuntimeOptions.device,
        precision: Precision = RuntimeOptions.precision,
        threads: int | None = RuntimeOptions.threads,
    ) -> None:
        options = RuntimeOptions(device=device, precision=precision, threads=threads)
        self._hardware = Hardware.choose(options)
        # In bf16 a score would move a little with its batch mates, so scoring must ask for it.
        self._scoring = replace(self._hardware, bf16=precision == "bf16")
        self._stored = storage.load(Path(model))
        self._stored.model.to(self._hardware.device)

    def translate(
        self,
        lines: Iterable[str],
        *,
        beam: int = TranslateOptions.beam,
        rerank: bool = TranslateOptions.rerank,
    ) -> list[str]:
        """A line for each line. Blank lines stay blank. See ``TranslateOptions``."""
        if isinstance(lines, str):
            raise TypeError("translate takes a list of lines, not one string")
        options = TranslateOptions(beam=beam, rerank=rerank)
        translations, lines = [], iter(lines)
        while chunk := [list(self._parts(line)) for line in islice(lines, _LINES_AT_ONCE)]:
            done = iter(self._translate([part for parts in chunk for part in parts], options))
            translations += [join(islice(done, len(parts))) for parts in chunk]
        return translations

    def score(self, pairs: Iterable[SentencePair | tuple[str, str]]) -> list[PairScore]:
        """The scores of each (source, target)."""
        listed, stored = list(pairs), self._stored
        source = Sequences(stored.source.encode(pair[0]) for pair in listed)
        target = Sequences(stored.target.encode(pair[1]) for pair in listed)
        too_long = np.flatnonzero(np.maximum(source.lengths, target.lengths) > LONGEST_SCORED)
        if len(too_long):
            raise InputError(
                f"pair {too_long[0] + 1:,} is longer than {LONGEST_SCORED:,} pieces. "
                "Split it into sentences with: fidelign align"
            )
        log_p, log_r = score_pairs(stored.model, Pairs(source, target), self._scoring).T
        adequacy = log_p / target.lengths + _ADEQUACY_WEIGHT * log_r / source.lengths
        return list(map(PairScore, adequacy.tolist(), log_p.tolist(), log_r.tolist()))

    def _parts(self, line: str) -> Iterator[list[int]]:
        """The line's pieces, in parts no longer than the model can be trusted with."""
        encode, longest = self._stored.source.encode, self._stored.longest_source
        if len(pieces := encode(line)) <= longest:
            yield from [pieces] if line.strip() else []
            return
        waiting = split_sentences(line, self._stored.source_language)[::-1]
        while waiting:
            text = waiting.pop()
            if len(pieces := encode(text)) <= longest or (
                len(text) <= _LONGEST_WORD and " " not in text
            ):
                yield pieces
            else:
                waiting += halve(text)[::-1]

    def _translate(self, parts: list[list[int]], options: TranslateOptions) -> list[str]:
        source = Sequences(parts)
        order = np.argsort(source.lengths, kind="stable")
        batches = cut(order, max(_SEARCH_TOKENS // max(options.beam, 3), 1), source.lengths)
        translations = [""] * len(parts)
        with self._hardware.workers(len(batches)) as pool:
            results = pool.map(partial(self._decode, source, options), batches)
            for rows, best in zip(batches, results, strict=True):
                for row, pieces in zip(rows, best, strict=True):
                    translations[row] = self._stored.target.decode(pieces)
        return translations

    def _decode(self, sources: Sequences, options: TranslateOptions, rows: Rows) -> list[list[int]]:
        """Both phases for one batch: each sentence's chosen pieces."""
        model, ranking = self._stored.model, self._stored.ranking
        with torch.inference_mode(), self._hardware.autocast():
            source = sources.padded(rows, self._hardware.device)
            lengths = (source != PAD).sum(1)
            limits = (2 * self._stored.length_ratio * lengths).long() + 10
            candidates = beam_search(model.network, source, options.beam, limits)
            if not options.rerank or options.beam == 1:
                return [max(own, key=likelihood).pieces for own in candidates]
            log_r = reconstruction_scores(model, source, candidates)
        return [
            ranking.best(own, scores, length).pieces
            for own, scores, length in zip(candidates, log_r, lengths.tolist(), strict=True)
        ]
