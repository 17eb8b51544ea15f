"""Loading a model folder, whichever engine it is of."""

from collections.abc import Container, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from fidelign.core.corpus import Languages, SentencePair
from fidelign.core.engines import Engine, Rendering, Request
from fidelign.core.errors import InputError
from fidelign.core.translation import PairScore, Translation
from fidelign.formats.model import read_description
from fidelign.options.neural import DetailOptions, TranslateOptions
from fidelign.options.runtime import RuntimeOptions


class EngineTranslator(Protocol):
    """What each engine's package offers."""

    def stream(
        self, lines: Iterable[str], options: TranslateOptions, details: DetailOptions
    ) -> Iterator[Translation]: ...

    def score(
        self, pairs: Iterable[SentencePair | tuple[str, str]], *, explain: bool = False
    ) -> list[PairScore]: ...

    def render(self, requests: Sequence[Request], options: TranslateOptions) -> list[Rendering]: ...


class _Bound(NamedTuple):
    translator: EngineTranslator
    options: TranslateOptions

    def render(self, requests: Sequence[Request]) -> list[Rendering]:
        return self.translator.render(requests, self.options)

    def alternatives(self, texts: Sequence[str], most: int) -> list[list[tuple[str, float]]]:
        details = DetailOptions(n_best=min(most, self.options.beam))
        found = self.translator.stream(texts, self.options, details)
        return [[(one.text, one.score) for one in each.candidates] for each in found]


class Loaded(NamedTuple):
    """An engine works ``in_context`` if a request's fixed stretches guide what lies between."""

    translator: EngineTranslator
    languages: Languages
    in_context: bool
    learnt: Container[tuple[str, str]]

    def engine(self, options: TranslateOptions) -> Engine:
        """With these options."""
        return _Bound(self.translator, options)


def load_engine(folder: Path, runtime: RuntimeOptions) -> Loaded:
    """Only a neural model loads torch."""
    from fidelign.formats.learnt import LearntPairs

    description, learnt = read_description(folder), LearntPairs(folder)
    if description.get("engine") == "phrase":
        from fidelign.phrase.translator import PhraseTranslator

        translator = PhraseTranslator(folder, runtime.threads)
        source, target = description["languages"]
        return Loaded(translator, (source, target), True, learnt)
    if description.get("engine") != "neural":
        raise InputError(f"{folder} is of an engine that this Fidelign lacks. Upgrade to open it")

    from fidelign.neural.translator import NeuralTranslator

    neural = NeuralTranslator(folder, runtime)
    return Loaded(neural, neural.languages, False, learnt)
