"""What punctuation and paragraphs say about where beads end.

Boundary k lies before sentence k, so it is row or column k of the lattice. Its kind is a set of
the flags below.
"""

import math
import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fidelign.core.spacing import is_unspaced
from fidelign.lexical.ragged import Ids, Places, Scores, expand

# How the sentence before the boundary ends: one of these, in the three low bits.
STOP, QUESTION, EXCLAMATION, COLON, PAUSE, BARE, TRAILING, HEADING = range(8)
ENDING = 7
CLOSES_QUOTE, OPENS_QUOTE, LOWER_CASE, PARAGRAPH, IN_QUOTE = 8, 16, 32, 64, 128
UNFINISHED = 256  # inside brackets, or after an initial: the splitter probably erred

_QUOTES = "\"'«»‹›“”„‘’「」『』"
_AFTER_THE_END = _QUOTES + ")]）】 \u00a0\u202f"
_ENDINGS = {
    mark: ending
    for marks, ending in (
        ("?？؟\u037e", QUESTION),
        ("!！", EXCLAMATION),
        (":：", COLON),
        (",;，；、،؛", PAUSE),
        ("…—–-", TRAILING),
    )
    for mark in marks
}
_QUOTE = re.compile(f"[{_QUOTES}]")
_INITIAL = re.compile(r"(?<![^\s(.-])[A-ZА-Я][a-z]? ?\.$")
_LONGEST_HEADING = 120  # characters. A heading is a paragraph with no closing punctuation
_SMOOTHING = 8.0  # boundaries' worth of "this kind says nothing"


class Boundaries(NamedTuple):
    """One language's boundaries. The kinds that occur are numbered from 0."""

    kinds: Ids  # of each boundary
    flags: Ids  # of each kind

    def has(self, flag: int) -> NDArray[np.bool_]:
        """Which kinds have this flag."""
        return self.flags & flag > 0

    def ends_in(self, *endings: int) -> NDArray[np.bool_]:
        """Which kinds have one of these endings."""
        return np.isin(self.flags & ENDING, endings)

    def share(self, chosen: NDArray[np.bool_]) -> float:
        """The share of sentences that end in one of the chosen kinds."""
        return float(chosen[self.kinds[1:]].mean())


def classify(
    sentences: Sequence[str], paragraph_ends: NDArray[np.bool_], firsts: Places
) -> Boundaries:
    """The kind of each boundary, the one before the first sentence included.

    ``firsts`` has each document's first sentence, then the total.
    """
    kinds = np.zeros(len(sentences) + 1, np.int32)
    kinds[1:] = [_ending(text[-5:]) for text in sentences]
    kinds[:-1] |= np.array([_opening(text[0]) for text in sentences], np.int32)
    kinds[1:][paragraph_ends] |= PARAGRAPH
    breaks = kinds & PARAGRAPH > 0
    breaks[firsts] = True
    for alone in np.flatnonzero(breaks[:-1] & paragraph_ends).tolist():
        text = sentences[alone]
        if text[0] == "#" or (kinds[alone + 1] & ENDING == BARE and len(text) <= _LONGEST_HEADING):
            kinds[alone + 1] |= HEADING
    inside = False
    for boundary, (text, last) in enumerate(zip(sentences, breaks[1:].tolist(), strict=True), 1):
        if inside := not last and _in_quote(text, inside):
            kinds[boundary] |= IN_QUOTE
        if not last and (text.rfind("(") > text.rfind(")") or _INITIAL.search(text, len(text) - 4)):
            kinds[boundary] |= UNFINISHED
    flags, numbers = np.unique(kinds, return_inverse=True)
    return Boundaries(numbers.astype(np.int32), flags)


def _in_quote(text: str, inside: bool) -> bool:
    """Whether a quotation is open after this sentence. Its last quotation mark decides."""
    for found in reversed(list(_QUOTE.finditer(text))):
        at, mark = found.start(), found[0]
        before, after = text[at - 1 : at] or " ", text[at + 1 : at + 2] or " "
        if mark in "„「『" or (mark in "“‘" and is_unspaced(after)):
            return True
        if mark in "”」』" or (not before.isspace() and not after.isalnum()):
            return False
        if not before.isalnum() and not after.isspace():  # so not an apostrophe
            return True
    return inside


def _ending(tail: str) -> int:
    bare = tail.rstrip(_AFTER_THE_END)
    ending = _ENDINGS.get(bare[-1:], BARE if bare[-1:].isalnum() else STOP)
    quoted = len(bare) < len(tail) and _QUOTE.search(tail, len(bare))
    return (TRAILING if bare.endswith("..") else ending) | (CLOSES_QUOTE if quoted else 0)


@cache
def _opening(first: str) -> int:
    return OPENS_QUOTE if first in _QUOTES + "—–-" else LOWER_CASE if first.islower() else 0


def joining_odds(boundaries: Boundaries, spans: Places) -> Scores:
    """For each kind, how much likelier than usual (log-odds) it lies inside one of these spans."""
    kinds, flags = boundaries
    joined = np.bincount(kinds[expand(spans[:, 0] + 1, spans[:, 1])[1]], minlength=len(flags))
    cut = np.bincount(kinds[spans[:, 1]], minlength=len(flags))
    usual = (joined.sum() + 1) / (joined.sum() + cut.sum() + 2)
    odds = (joined / usual + _SMOOTHING) / (cut / (1 - usual) + _SMOOTHING)
    return np.asarray(np.log(odds), np.float32)


def learnt_agreement(source: Boundaries, target: Boundaries, beads: Places) -> Scores:
    """Mutual information [source kind, target kind] between the kinds that end the same beads.

    It is summed over five aspects, since whole kinds are too rare to count.
    """
    together = np.zeros((len(source.flags), len(target.flags)))
    np.add.at(together, (source.kinds[beads[:, 1]], target.kinds[beads[:, 3]]), 1)
    agreement = np.zeros_like(together)
    for aspect in (ENDING, CLOSES_QUOTE, OPENS_QUOTE | LOWER_CASE, PARAGRAPH, IN_QUOTE):
        rows, columns = (
            np.equal.outer(side.flags & aspect, side.flags & aspect) for side in (source, target)
        )
        seen = rows @ together @ columns
        expected = np.outer(rows @ together.sum(1), together.sum(0) @ columns) / max(len(beads), 1)
        agreement += np.log((seen + 2) / (expected + 2))
    return agreement.astype(np.float32)


def different_endings(source: Boundaries, target: Boundaries) -> NDArray[np.bool_]:
    """The kinds of which only one ends a question, or only one an exclamation."""
    moods = [
        np.where(side.ends_in(QUESTION, EXCLAMATION), side.flags & ENDING, STOP)
        for side in (source, target)
    ]
    return np.not_equal.outer(moods[0], moods[1])


def different_quoting(source: Boundaries, target: Boundaries) -> Scores:
    """1 for kinds of which only one lies inside a quotation.

    It fades when one side quotes far less than the other, as where dialogue is set with dashes.
    """
    less, more = sorted(side.share(side.has(IN_QUOTE)) for side in (source, target))
    balance = min(2 * less / more, 1) if more else 0
    different = np.not_equal.outer(source.has(IN_QUOTE), target.has(IN_QUOTE))
    return np.asarray(balance * different, np.float32)


def surprise(*shares: float) -> float:
    """The nats in a mark that each side has at these shares of its boundaries.

    So paragraphs say nothing when a side has one for each sentence.
    """
    return -math.log(max(*shares, 0.02))
