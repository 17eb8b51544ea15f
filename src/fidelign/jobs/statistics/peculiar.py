"""Translations that say more about a corpus than about the language.

In the Canadian Hansards "hear" is mostly "bravo" (Brown et al. 1990), because members cry "Hear,
hear!". A formula gives itself away: the translation leads by occurrences, but no longer when each
pair of neighbours counts once. Or the word is far commoner than in the user's text, so that the
corpus has a use for it which the text lacks, as a parliament has for "house" and "bill".
"""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from anyascii import anyascii
from numpy.typing import NDArray
from rapidfuzz.distance import Prefix
from rapidfuzz.fuzz import partial_ratio

from fidelign.glossary.spans import joined
from fidelign.jobs.statistics.counting import is_word
from fidelign.jobs.statistics.findings import Peculiarity
from fidelign.lexical.corpus import Text
from fidelign.lexical.links import Links
from fidelign.lexical.ragged import Places
from fidelign.text.function_words import FUNCTION_WORDS, covering_language

_LEAST = 8  # occurrences of the translation
_LEADING = 0.35  # its share of the word's
_FALL = 0.5  # what is left of that share, at most, when repeats count once
_RIVAL = 3  # settings of the translation that then leads
_STEM = 4  # letters that forms of one word have in common
_COGNATE = 70  # percent alike
_LONGEST = 4  # tokens of a translation


def find_peculiar(
    pairs: Sequence[tuple[str, str]],
    source: Text,
    target: Text,
    links: Links,
    excesses: NDArray[np.float64],
    top: int,
) -> list[Peculiarity]:
    """``excesses`` says of each source word how many times too frequent it is, or 0."""
    uses, formulas, overused = _Uses(source, target, links), [], []
    for word, own in uses.by_word():
        kinds, counts = np.unique(uses.translations[own], return_counts=True)
        if counts.max() < max(_LEAST, _LEADING * len(own)):
            continue
        settings = np.unique(uses.settings[own] + uses.translations[own], return_index=True)[1]
        varied = Counter(uses.translations[own[np.sort(settings)]].tolist())
        best, share = int(kinds[counts.argmax()]), float(counts.max() / len(own))
        varied_share = varied[best] / varied.total()
        is_formula = varied_share <= _FALL * share
        if not (is_formula or excesses[word]):
            continue
        name, translation = source.words[word], uses.spelling(own, best)
        often = (kind for kind, count in varied.most_common() if count >= _RIVAL)
        rivals = ((uses.spelling(own, kind), varied[kind]) for kind in often)
        rival, lead = next((each for each in rivals if not _akin(each[0], translation)), (None, 0))
        found = name, translation, round(share, 3), len(own), rival
        if is_formula and lead > varied[best] and name != translation:
            reason = f"set phrases: {varied_share:.0%} when each counts once"
            weight = (share - varied_share) * len(own) ** 0.5
            formulas.append((weight, Peculiarity(*found, reason, pairs[uses.example(own, best)])))
        elif excesses[word] and partial_ratio(name, translation, processor=anyascii) < _COGNATE:
            reason = f"{excesses[word]:,.0f} times as frequent as in the text"
            weight = np.log(excesses[word]) * len(own) ** 0.5
            overused.append((weight, Peculiarity(*found, reason, pairs[uses.example(own, best)])))
    lists = (sorted(each, key=lambda one: -one[0])[:top] for each in (formulas, overused))
    return [found for each in lists for _, found in each]


class _Uses:
    """Each source token that is linked to content words: hashes of those, and of its neighbours."""

    def __init__(self, source: Text, target: Text, links: Links) -> None:
        self._source, self._target = source, target
        (words, starts), (others, other_starts) = source.sentences(), target.sentences()
        self._others, pairs = others, links.pairs()
        own, other = starts[pairs] + links.source, other_starts[pairs] + links.target
        kept = np.flatnonzero(_content(source)[words[own]] & _content(target)[others[other]])
        kept = kept[np.lexsort((other[kept], own[kept], words[own[kept]]))]
        own, other, pairs = own[kept], other[kept], pairs[kept]
        firsts = np.flatnonzero(np.diff(own, prepend=-1))
        own, self._pairs, self._words = own[firsts], pairs[firsts], words[own[firsts]]
        self._spans = other[firsts], np.maximum.reduceat(other, firsts) + 1
        size = max(len(source.words), len(target.words)) + 1
        hashes = np.random.default_rng(0).integers(2**62, size=(3, size))
        self.translations = np.add.reduceat(hashes[0, others[other]], firsts)
        before = np.where(own > starts[self._pairs], words[own - 1], -1)
        after = np.where(own + 1 < starts[self._pairs + 1], words[(own + 1) % len(words)], -1)
        self.settings = hashes[1, before] + hashes[2, after]

    def by_word(self) -> Iterator[tuple[int, Places]]:
        """Each word that is frequent enough, and its uses."""
        words, firsts, counts = np.unique(self._words, return_index=True, return_counts=True)
        for n in np.flatnonzero(counts >= _LEAST):
            yield int(words[n]), np.arange(firsts[n], firsts[n] + counts[n])

    def spelling(self, uses: Places, translation: int) -> str:
        """With the function words inside it, as in "projet de loi"."""
        own = uses[self.translations[uses] == translation]
        lengths = self._spans[1][own] - self._spans[0][own]
        length = int(np.bincount(lengths).argmax())
        first = self._spans[0][own[lengths == length][0]]
        words = [self._target.words[n] for n in self._others[first : first + length]]
        return joined(words if length <= _LONGEST else [words[0], "…", words[-1]])

    def example(self, uses: Places, translation: int) -> int:
        """A short pair with this translation in its commonest setting."""
        own = uses[self.translations[uses] == translation]
        [(setting, _)] = Counter(self.settings[own].tolist()).most_common(1)
        pairs, starts = self._pairs[own[self.settings[own] == setting]], self._source.written.starts
        return int(pairs[np.argmin(starts[pairs + 1] - starts[pairs])])


def _content(text: Text) -> NDArray[np.bool_]:
    language = covering_language(dict(zip(text.words, text.counts().tolist(), strict=True)))
    stop = FUNCTION_WORDS[language].words if language else frozenset()
    return np.array([is_word(w) and not w[0].isdigit() and w not in stop for w in text.words], bool)


def _akin(one: str, other: str) -> bool:
    """Forms of one word, or a translation and a part of it."""
    return one in other or other in one or Prefix.similarity(one, other) >= _STEM
