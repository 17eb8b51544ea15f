"""What other units of the memory say: the links within a match, and the translations of phrases."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

from fidelign.core.matches import Span
from fidelign.memory.concordance import find_phrase
from fidelign.memory.links import Pair, link_pairs, runs_of
from fidelign.memory.markup import MARKUP
from fidelign.memory.search import Searcher
from fidelign.memory.words import WORD

_EACH = 8  # examples of a phrase
_LOOKED_AT = 2000  # units, to find them
_SAMPLE = 3000  # units that teach the common words
_LONGEST = 200  # characters of an example. In longer ones, a rare word's link is a guess
_MOST_WORDS = 4
_MANY = 500  # units, from which on their links can be trusted


class Examples:
    """``links`` has those of each of the ``pairs``, learnt with examples of the ``phrases``."""

    def __init__(self, searcher: Searcher, pairs: Sequence[Pair], phrases: Iterable[str]) -> None:
        units = dict.fromkeys(pairs)
        self._places: dict[str, list[tuple[Pair, Span]]] = {}
        for phrase in {part.lower() for each in phrases for part in _parts(each)}:
            hits = islice(find_phrase(searcher, phrase, _LOOKED_AT), 2 * _EACH)
            own = [((hit.unit.source.text, hit.unit.target.text), hit.span) for hit in hits]
            own = [each for each in own if len(each[0][0]) <= _LONGEST]
            self._places[phrase] = sorted(own, key=lambda each: len(each[0][0]))[:_EACH]
            units |= dict.fromkeys(pair for pair, _ in self._places[phrase])
        lessons = [pair for pair in searcher.sample(_SAMPLE) if pair not in units]
        self.are_many = len(units) + len(lessons) >= _MANY
        self._links = dict(zip(units, link_pairs(list(units), lessons), strict=True))
        self.links = [self._links[pair] for pair in pairs]

    def translation(self, phrase: str) -> str | None:
        """What most examples of the whole phrase have for it, if there is one."""
        found = Counter[str]()
        for pair, span in self._places.get(phrase.lower(), ()):
            runs = runs_of(pair, span, self._links[pair])
            if len(runs) == 1 and not MARKUP.search(text := pair[1][slice(*runs[0])]):
                own = pair[0][slice(*span)].lstrip("_&~")
                text = text.translate(str.maketrans("", "", "_&~")) if phrase.isalpha() else text
                if own[:1].isupper() and phrase[:1].islower() and not text[1:2].isupper():
                    text = text[:1].lower() + text[1:]
                found[text] += 1
        return max(found, key=found.__getitem__, default=None)

    def piecewise(self, phrase: str) -> str:
        """From the longest parts that have examples, in their order. The rest is copied."""
        parts, text, first = WORD.split(phrase), "", 1
        while first < len(parts):
            ends = range(min(first + 2 * _MOST_WORDS - 1, len(parts) - 1), first, -2)
            options = ((self.translation("".join(parts[first:end])), end) for end in ends)
            own, end = next((each for each in options if each[0]), (parts[first], first + 1))
            text, first = text + parts[first - 1] + str(own), end + 1
        return text + parts[-1]


def _parts(phrase: str) -> list[str]:
    """Its runs of a few words, from a word that has letters to another."""
    parts = WORD.split(phrase)
    words = [n for n in range(1, len(parts), 2) if parts[n].lstrip("_&~")[:1].isalpha()]
    return ["".join(parts[a : b + 1]) for a in words for b in words if 0 <= b - a < 2 * _MOST_WORDS]
