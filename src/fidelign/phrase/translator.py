"""A phrase-based model as its users see it: raw text in, raw text and scores out."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from fidelign.core.combining import best_combinations
from fidelign.core.compilation import announce_compilation
from fidelign.core.corpus import SentencePair
from fidelign.core.engines import Rendering, Request
from fidelign.core.errors import OptionError
from fidelign.core.threads import thread_pool
from fidelign.core.translation import Candidate, Marks, PairScore, Translation
from fidelign.options.neural import DetailOptions, TranslateOptions
from fidelign.phrase.adequacy import marked, score_pair
from fidelign.phrase.choices import needs_translation
from fidelign.phrase.decoder import Decoder, Version, evidence
from fidelign.phrase.features import LANGUAGE_MODEL, NAMES
from fidelign.phrase.storage import load
from fidelign.phrase.writing import Written, write

_AT_ONCE = 2000  # lines or candidates
_SPARE = 2  # candidates for each that is wanted, since respelling makes some of them the same


class PhraseTranslator:
    """A model folder, loaded once and used many times."""

    def __init__(self, folder: Path, threads: int | None = None) -> None:
        model, self._weights, self._confidence = load(folder)
        self.languages, self._threads = model.languages, threads
        with announce_compilation():
            self._decoder = Decoder(model)

    def stream(
        self,
        lines: Iterable[str],
        options: TranslateOptions = TranslateOptions(),
        details: DetailOptions = DetailOptions(),
    ) -> Iterator[Translation]:
        """A line for each line, reading at most 2,000 ahead. Only the beam steers the search."""
        if details.attention:
            raise OptionError("a phrase-based model has no attention. Leave that option out")
        lines, size = iter(lines), _AT_ONCE // (details.n_best or 1)
        chunks = iter(lambda: list(islice(lines, size)), [])
        return (each for chunk in chunks for each in self._translate(chunk, options.beam, details))

    def render(
        self, requests: Sequence[Request], options: TranslateOptions = TranslateOptions()
    ) -> list[Rendering]:
        """The best translation of each. In its confidence, the fixed targets count as right."""
        renderings = []
        for first in range(0, len(requests), _AT_ONCE):
            chunk = requests[first : first + _AT_ONCE]
            for request, found in zip(chunk, self._decode(chunk, options.beam, 1), strict=True):
                best = [versions[0] for versions in found]
                text, links, _ = self._write(request.text, best)
                free = any(needs_translation(word) for each in best for word in each.sentence.words)
                trust = float(np.clip(evidence(best) @ self._confidence, 0, 1)) if free else 1.0
                fixed = sum(len(each.target) for each in request.fixed) / max(len(text), 1)
                trust += (1 - trust) * fixed
                renderings.append(Rendering(text, links, trust))
        return renderings

    def score(
        self, pairs: Iterable[SentencePair | tuple[str, str]], explain: bool = False
    ) -> list[PairScore]:
        """The scores of each (source, target). With ``explain``, its marks too."""
        return [score_pair(self._decoder, pair[0], pair[1], explain) for pair in pairs]

    def _decode(
        self, requests: Sequence[Request], beam: int, most: int
    ) -> list[list[list[Version]]]:
        with announce_compilation(), thread_pool(self._threads) as pool:
            return list(self._decoder.decode(requests, self._weights, beam, most, pool))

    def _write(self, source: str, versions: Sequence[Version]) -> Written:
        return write(self._decoder.model, source, [each.pieces for each in versions])

    def _translate(
        self, lines: list[str], beam: int, details: DetailOptions
    ) -> Iterator[Translation]:
        wanted = details.n_best or 1
        most = wanted * _SPARE if wanted > 1 else 1
        for line, found in zip(
            lines, self._decode(list(map(Request, lines)), beam, most), strict=True
        ):
            ways = best_combinations(found, most)
            distinct = dict[str, Candidate]()
            for each in (self._candidate(line, way, details) for way in ways):
                distinct.setdefault(each.text, each)
                if len(distinct) == wanted:
                    break
            yield Translation(line, list(distinct.values()))

    def _candidate(self, line: str, way: Sequence[Version], details: DetailOptions) -> Candidate:
        text, _, unknown = self._write(line, way)
        values = sum((each.features for each in way), np.zeros(len(NAMES))).tolist()
        marks = None
        if details.explain:
            judged = score_pair(self._decoder, line, text, explain=True).marks or Marks()
            dropped = marked(line, [*unknown, *((each.start, each.end) for each in judged.dropped)])
            marks = Marks(dropped=dropped, invented=judged.invented)
        return Candidate(
            text,
            sum((each.score for each in way), 0.0),
            values[NAMES.index("phrase_forward")] + values[LANGUAGE_MODEL],
            features=dict(zip(NAMES, values, strict=True)) if details.n_best else None,
            marks=marks,
        )
