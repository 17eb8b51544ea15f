"""Rare and unknown words as commoner ones: the parts of a compound, or another form of a stem."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple, Self

from fidelign.text.codes import base
from fidelign.text.tokens import has_spaces

# Languages that write a compound as one word. Elsewhere a "part" is nearly always chance.
_COMPOUNDING = "af da de et fi hu is lb nb nl nn no sv"
_JOINTS = "", "s", "n", "e", "en", "es", "er"  # letters that may stand between two parts
_SHORTEST_PART, _SHORTEST_STEM, _LONGEST_ENDING, _LONGEST_WORD = 3, 4, 3, 48
_NEIGHBOURS = 20  # in the alphabet, on either side, among which a stem's forms are sought
_COMMON = 5  # sightings, from which a compound is learnt whole


class Habits(NamedTuple):
    """Of a source language."""

    compounds: bool
    capital_nouns: bool  # where nouns have none, a capital marks a name

    @classmethod
    def of(cls, language: str) -> Self:
        return cls(base(language) in _COMPOUNDING.split(), base(language) in ("de", "lb"))


class Morphology:
    """What can be made of a word, given how often each known word was seen.

    >>> known = Morphology({"arbeit": 9, "hose": 7, "roten": 5}, Habits.of("de"))
    >>> known.guess("arbeitshosen"), known.guess("rotem"), known.guess("quarz")
    (['arbeit', 'hose'], ['roten'], [])
    """

    def __init__(self, counts: Mapping[str, int], habits: Habits) -> None:
        self._counts, self.habits = counts, habits

    def simplified(self, word: str) -> list[str]:
        """A word of the corpus, as the words that it is better learnt as."""
        seen = self._counts[word]
        if seen < _COMMON and self.habits.compounds and has_spaces(word):
            parts = self._split(word, inflected=False)
            if parts and self._commonness(parts) > math.log(seen):
                return parts
        return [word]

    def guess(self, word: str) -> list[str]:
        """The known words that an unknown one amounts to, or none."""
        if not has_spaces(word):
            return self._split(word, inflected=False)
        if not word.replace("-", "").isalpha():
            return []
        form = self._other_form(word)
        if form and len(word) - _shared(word, form) < _SHORTEST_PART:
            return [form]
        splits = self.habits.compounds or "-" in word
        parts = splits and (self._split(word, inflected=False) or self._split(word, inflected=True))
        return parts or ([form] if form else [])

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self._counts)

    def _other_form(self, word: str) -> str | None:
        """The known word that differs least, and only in its ending."""
        at, best = bisect_left(self._sorted, word), None
        for other in self._sorted[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS]:
            if other[:_SHORTEST_PART] != word[:_SHORTEST_PART] or other == word:
                continue
            stem = _shared(word, other)
            endings = len(word) - stem, len(other) - stem
            if max(endings) <= min(_LONGEST_ENDING, stem - 2) and stem >= min(
                _SHORTEST_STEM, len(word), len(other)
            ):
                rank = math.log(self._counts[other]) / 2 - sum(endings), other
                best = max(best, rank) if best else rank
        return best[1] if best else None

    def _split(self, word: str, inflected: bool) -> list[str]:
        """The fewest parts, and among those the commonest (after Koehn and Knight 2003)."""
        if len(word) > _LONGEST_WORD:
            return []
        best: dict[int, list[str]] = {0: []}
        for start in range(len(word)):
            for end, part in self._parts(word, start, inflected) if start in best else ():
                ways = [*best[start], part], best.get(end)
                best[end] = min(filter(None, ways), key=lambda w: (len(w), -self._commonness(w)))
        return best.get(len(word), [])

    def _parts(self, word: str, start: int, inflected: bool) -> Iterator[tuple[int, str]]:
        """Each known word that can stand at this place, and where the next would begin."""
        spaced = has_spaces(word)
        for end in range(start + (_SHORTEST_PART if spaced else 1), len(word) + (start > 0)):
            text = word[start:end]
            is_whole = word[end : end + 1] in "-" and (not start or word[start - 1] == "-")
            if spaced and not (self.habits.compounds or is_whole):
                continue
            part: str | None = text
            if text not in self._counts:
                part = text + "e" if end < len(word) and text + "e" in self._counts else None
            if not part and inflected and word[end : end + 1] in "-":
                part = self._other_form(text)
            for joint in _JOINTS if part else ():
                after = end + len(joint)
                if part and word.startswith(joint, end):
                    yield after + word.startswith("-", after), part

    def _commonness(self, parts: list[str]) -> float:
        return sum(math.log(self._counts[part]) for part in parts) / len(parts)


def _shared(one: str, other: str) -> int:
    """How many first letters."""
    unlike = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(unlike, min(len(one), len(other)))
