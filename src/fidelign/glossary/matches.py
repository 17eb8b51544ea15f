"""From the links of words to the places where a term meets its translation."""

from typing import NamedTuple

import numpy as np

from fidelign.glossary import kernels
from fidelign.glossary.completion import completed
from fidelign.glossary.kernels import CONTENT, FUNCTION, NO_WORD, Linked
from fidelign.glossary.sides import Pairs, Side
from fidelign.glossary.spans import Spans
from fidelign.lexical.ragged import Places
from fidelign.lexical.roles import Mask

_COPIED, _LEAST_COPIED = 0.8, 3  # a share of a pair's links; links


class Matches(NamedTuple):
    """A match is ``partial`` if one of its sides says more than the other."""

    source: Spans
    target: Spans
    partial: Mask

    def only(self, kept: Mask | Places) -> "Matches":
        """Some of them."""
        return Matches(self.source.only(kept), self.target.only(kept), self.partial[kept])


def single_words(links: Pairs) -> Matches:
    """A match for each link."""
    ones = np.ones(len(links[0]), np.int64)
    return Matches(Spans(links[0], ones), Spans(links[1], ones), ones == 0)


def find_matches(source: Side, target: Side, links: Pairs) -> Matches:
    """The consistent spans, and the links of the words that have no such span to themselves."""
    kinds = source.kinds[source.words], target.kinds[target.words]
    kept = (kinds[0][links[0]] != NO_WORD) & (kinds[1][links[1]] != NO_WORD)
    symbols = links[0][~kept], links[1][~kept]  # such as $ and dollars
    kept &= ~_copied(source, target, links)
    links = links[0][kept], links[1][kept]
    content = (kinds[0][links[0]] <= CONTENT) & (kinds[1][links[1]] <= CONTENT)
    own, other = completed(source, target, (links[0][content], links[1][content]), symbols[0])
    other, own = completed(target, source, (other, own), symbols[1])
    linked = _linked(kinds[0], own, other), _linked(kinds[1], other, own)
    rows = kernels.consistent_spans(*linked, source.text.written.starts)

    has_own = np.zeros(len(source.words), bool)
    has_own[rows[rows[:, 1] == 1, 0]] = True
    kept = ~has_own[links[0]] & (content | (linked[0].lasts[links[0]] < 0))
    own, other = links[0][kept], links[1][kept]
    partial = (kinds[0][own] <= CONTENT) & (kinds[1][other] != FUNCTION)
    ones = np.ones(len(own), np.int32)
    return Matches(
        Spans(np.append(rows[:, 0], own), np.append(rows[:, 1], ones)),
        Spans(np.append(rows[:, 2], other), np.append(rows[:, 3], ones)),
        np.append(np.zeros(len(rows), bool), partial),
    )


def _copied(source: Side, target: Side, links: Pairs) -> Mask:
    """The links of a word to itself in pairs that are hardly translated, such as lines of code."""
    numbers = {word: number for number, word in enumerate(target.text.words)}
    twins = np.array([numbers.get(word, -1) for word in source.text.words], np.int32)
    same = twins[source.words[links[0]]] == target.words[links[1]]
    pairs = np.cumsum(source.opens, dtype=np.int32)[links[0]]
    copies = np.bincount(pairs, same)
    copied: Mask = same & (copies >= np.maximum(_LEAST_COPIED, _COPIED * np.bincount(pairs)))[pairs]
    return copied


def _linked(kinds: np.ndarray, own: Places, other: Places) -> Linked:
    firsts = np.full(len(kinds), np.iinfo(np.int32).max, np.int32)
    lasts = np.full(len(kinds), -1, np.int32)
    np.minimum.at(firsts, own, other.astype(np.int32))
    np.maximum.at(lasts, own, other.astype(np.int32))
    return Linked(kinds, firsts, lasts)
