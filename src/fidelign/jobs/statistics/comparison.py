"""How well a corpus represents a text."""

import numpy as np
from numpy.typing import NDArray

from fidelign.jobs.statistics.census import Census
from fidelign.jobs.statistics.counting import WordCounts, count_words
from fidelign.jobs.statistics.findings import Comparison, Keyword
from fidelign.lexical.corpus import fold
from fidelign.lexical.ragged import Places
from fidelign.ngrams.model import LanguageModel

_ORDER = 3
_HELD_OUT = 2000  # segments at most, and no more than a tenth
_SIGNIFICANT = 3.84  # G² at p = 0.05
_FAR, _SURE = 4, 15.13  # times as frequent; G² at p = 0.0001


def compare(corpus: Census, text: Census, name: str, top: int) -> Comparison:
    """With the side that knows more of the text's words."""
    [theirs] = text.words
    unknown = [theirs.missing_from(words) for words in corpus.words]
    side = min(range(len(unknown)), key=lambda n: (not corpus.words[n].total, unknown[n].sum()))
    own, segments = corpus.words[side], corpus.texts(side)
    words = sorted(count_words([*segments, *text.texts(0)]))
    here, there = own.of(words), theirs.of(words)
    ratios = log_likelihoods(here, own.total, there, theirs.total)

    def keywords(sign: int) -> list[Keyword]:
        best = np.argsort(-sign * ratios, kind="stable")[:top].tolist()
        return [
            Keyword(words[n], int(here[n]), int(there[n]), round(abs(float(ratios[n])), 2))
            for n in best
            if sign * ratios[n] >= _SIGNIFICANT
        ]

    commonest = np.argsort(-there * (here == 0), kind="stable")[:top].tolist()
    distinct = list(dict.fromkeys(map(fold, segments)))  # or the held-out ones would be known
    held = min(_HELD_OUT, len(distinct) // 10)
    model = LanguageModel.train(distinct[held:], order=_ORDER, tokenize=True)
    return Comparison(
        name,
        side,
        text.side(0).language,
        text.count,
        theirs.total,
        len(theirs.counts),
        int(unknown[side].sum()),
        len(unknown[side]),
        {words[n]: int(there[n]) for n in commonest if not here[n]},
        model.score(map(fold, text.texts(0))).known_perplexity,
        model.score(distinct[:held]).known_perplexity if held else None,
        len(distinct) - held,
        keywords(1),
        keywords(-1),
    )


def excesses(own: WordCounts, theirs: WordCounts, words: list[str]) -> NDArray[np.float64]:
    """How many times as frequent each is in the corpus, if far more so and in the text. Or 0."""
    here, there = own.of(words), theirs.of(words)
    times = here / own.total / (np.maximum(there, 1) / theirs.total)
    is_sure = log_likelihoods(here, own.total, there, theirs.total) >= _SURE
    return np.where(is_sure & (there > 0) & (times >= _FAR), times, 0)


def log_likelihoods(here: Places, size: int, there: Places, other: int) -> NDArray[np.float64]:
    """G² as in Rayson and Garside (2000), but negative where a word is rarer ``here``.

    >>> log_likelihoods(np.array([30, 0]), 1000, np.array([10, 5]), 1000).round(2).tolist()
    [10.46, -6.93]
    """
    rate, ratios = np.maximum(here + there, 1) / (size + other), np.zeros(len(here))
    for counts, total in (here, size), (there, other):
        ratios += 2 * counts * np.log(np.maximum(counts, 1) / (rate * total))
    return np.where(here / size >= there / other, ratios, -ratios)
