"""How adequate a translation is, and which words of it or of its source are to blame.

The marks come from logistic regressions, which scripts/fit_marks.py fits on translations that had
a phrase deleted or inserted.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fidelign.core.translation import Mark, Marks
from fidelign.neural.decoding.ranking import Numbers
from fidelign.neural.decoding.scoring import Reading
from fidelign.neural.lexicon import Links
from fidelign.neural.literals import Masked
from fidelign.neural.vocabulary import Vocabulary
from fidelign.text.words import word_spans

_SCORE_WEIGHTS = 1.0, 2.0  # of log R per piece, and of the lexical share of the source
# For the columns of ``evidence``: a word's own, its neighbours', and a constant.
_DROPPED = np.array([
    2.66, -1.4, 0.18, 0.13, 0.78, -0.47,
    1.89, -0.33, -0.07, -1.28, -3.1, -0.33,
    -5.66,
])  # fmt: skip
_INVENTED = np.array([1.5, -0.92, 1.0, 2.69, 2.57, 0.47, 0.34, 1.65, -11.6])
_FLOOR = 0.03
_LEAST_PHRASE = 3  # words that are marked as repeated even if each is a function word
_CONTENT = 0.5  # a word whose best link is weaker than this may stand for nothing


class Words(NamedTuple):
    """One side's words, without its punctuation."""

    text: str
    spans: list[tuple[int, int]]
    shares: Numbers  # [words, pieces]: how much of each word's characters each piece spells

    def lowered(self) -> list[str]:
        return [self.text[start:end].lower() for start, end in self.spans]

    def marks(self, chosen: Sequence[bool]) -> list[Mark]:
        """Neighbours are joined."""
        spans: list[tuple[int, int]] = []
        for n in np.flatnonzero(chosen).tolist():
            start, end = self.spans[n]
            spans.append((spans.pop()[0] if n and chosen[n - 1] else start, end))
        return [Mark(start, end, self.text[start:end]) for start, end in spans]


def score(reading: Reading, links: Links) -> float:
    """log P per piece, with log R per piece and how much of the source the lexicon finds."""
    log_r = 0 if reading.log_r is None else reading.log_r.mean()
    terms = log_r, np.log(links.found[0] + _FLOOR).mean()
    return float(reading.log_p.mean() + np.dot(_SCORE_WEIGHTS, terms))


def mark(reading: Reading, links: Links, source: Words, target: Words) -> Marks:
    """A word that both sides have is neither dropped nor invented."""
    dropped, invented = evidence(reading, links, source, target)
    supply = target.shares @ (links.strengths / links.best[1].clip(_FLOOR)).sum(0)
    repeated = _repeated(target.lowered(), supply, target.shares @ links.best[1], source.lowered())
    copied = {*source.lowered()} & {*target.lowered()}
    own = [
        np.array([word not in copied for word in side.lowered()], bool) for side in (source, target)
    ]
    return Marks(
        source.marks((own[0] & ((dropped @ _DROPPED > 0) | (not target.spans))).tolist()),
        target.marks(repeated.tolist()),
        target.marks(
            (own[1] & ~repeated & ((invented @ _INVENTED > 0) | (not source.spans))).tolist()
        ),
    )


def evidence(
    reading: Reading, links: Links, source: Words, target: Words
) -> tuple[Numbers, Numbers]:
    """For each source word, that it was dropped. For each target word, that it was invented."""
    missing = [
        np.column_stack([best * (1 - found), np.log(found + _FLOOR)])
        for found, best in zip(links.found, links.best, strict=True)
    ]
    log_r = np.full(len(reading.attention), -1.0) if reading.log_r is None else reading.log_r
    kept = (reading.attention - reading.wasted).clip(0, 1)
    sides = (
        source.shares
        @ np.column_stack(
            [
                missing[0],
                links.best[0],
                np.log(kept + _FLOOR),
                reading.wasted.clip(0, 1),
                np.log1p(-log_r),
            ]
        ),
        target.shares @ np.column_stack([missing[1], links.best[1], np.log1p(-reading.log_p)]),
    )
    return _with_neighbours(sides[0]), _with_neighbours(sides[1])


def _with_neighbours(columns: Numbers) -> Numbers:
    """Words are lost in phrases, so each also has its two neighbours' mean. Then comes a 1."""
    places, last = np.arange(len(columns)), len(columns) - 1
    around = (columns[(places - 1).clip(0)] + columns[(places + 1).clip(max=last)]) / 2
    return np.column_stack([columns, around, np.ones(len(columns))])


def _repeated(
    words: list[str], supply: Numbers, content: Numbers, source: list[str]
) -> NDArray[np.bool_]:
    """Words that have occurred before, more often than the source supplies them."""
    seen, copies = Counter[str](), Counter(source)
    surplus = np.zeros(len(words), bool)
    for n, word in enumerate(words):
        seen[word] += 1
        surplus[n] = seen[word] > max(supply[n] + 0.5, copies[word], 1)
    doubled = np.array([n > 0 and words[n - 1] == word for n, word in enumerate(words)], bool)
    repeated: NDArray[np.bool_] = surplus & ((content > _CONTENT) | doubled)
    phrases: set[tuple[str, ...]] = set()
    for n in range(len(words) - _LEAST_PHRASE + 1):
        phrase, span = tuple(words[n : n + _LEAST_PHRASE]), slice(n, n + _LEAST_PHRASE)
        repeated[span] |= phrase in phrases and surplus[span].sum() >= _LEAST_PHRASE - 1
        phrases.add(phrase)
    return repeated


def words_of(text: str, masked: Masked, vocabulary: Vocabulary) -> Words:
    """Of a tidy text, as the network saw it."""
    spans = [
        (start, end) for start, end in word_spans(text) if any(map(str.isalnum, text[start:end]))
    ]
    ends = np.array(masked.origins())[vocabulary.ends(masked.text)]
    starts, (firsts, lasts) = np.append(0, ends)[:-1], np.reshape(spans, (-1, 2)).T[..., None]
    overlaps = (np.minimum(lasts, ends) - np.maximum(firsts, starts)).clip(0) / (lasts - firsts)
    return Words(text, spans, np.pad(overlaps, ((0, 0), (0, 1))))  # END spells nothing
