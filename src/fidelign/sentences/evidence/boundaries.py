"""What punctuation and paragraphs say about where beads end.

Boundary k lies before sentence k, so it is row or column k of the lattice. Its kind is a set of
the flags below.
"""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from fidelign.core.spacing import is_unspaced
from fidelign.words.ragged import Ids, Places, Scores

# How the sentence before the boundary ends: one of these, in the three low bits.
STOP, QUESTION, EXCLAMATION, COLON, PAUSE, BARE, TRAILING = range(7)
ENDING = 7
CLOSES_QUOTE, OPENS_QUOTE, LOWER_CASE, PARAGRAPH, IN_QUOTE = 8, 16, 32, 64, 128
KINDS = 256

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
_SMOOTHING = 8.0  # boundaries' worth of "this kind says nothing"


def classify(sentences: Sequence[str], paragraph_ends: NDArray[np.bool_]) -> Ids:
    """The kind of each boundary, the one before the first sentence included."""
    kinds = np.zeros(len(sentences) + 1, np.int32)
    kinds[1:] = [_ending(text[-5:]) for text in sentences]
    kinds[:-1] |= np.array([_opening(text[0]) for text in sentences], np.int32)
    kinds[1:][paragraph_ends] |= PARAGRAPH
    inside = False
    for boundary, (text, last) in enumerate(
        zip(sentences, paragraph_ends.tolist(), strict=True), 1
    ):
        if inside := not last and _in_quote(text, inside):
            kinds[boundary] |= IN_QUOTE
    return kinds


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


def joining_odds(kinds: Ids, spans: Places) -> Scores:
    """For each kind, how much likelier than usual (log-odds) it lies inside one of these spans."""
    edges = np.bincount(spans[:, 0] + 1, minlength=len(kinds) + 1)
    inside = np.cumsum(edges - np.bincount(spans[:, 1], minlength=len(edges)))[:-1]
    joined = np.bincount(kinds, inside, KINDS)
    cut = np.bincount(kinds[spans[:, 1]], minlength=KINDS)
    usual = (joined.sum() + 1) / (joined.sum() + cut.sum() + 2)
    odds = (joined / usual + _SMOOTHING) / (cut / (1 - usual) + _SMOOTHING)
    return np.asarray(np.log(odds), np.float32)


def learnt_agreement(source_kinds: Ids, target_kinds: Ids) -> Scores:
    """Mutual information [KINDS, KINDS] between the kinds that end the same beads.

    It is summed over five aspects, since whole kinds are too rare to count.
    """
    agreement = np.zeros((KINDS, KINDS))
    for aspect in (ENDING, CLOSES_QUOTE, OPENS_QUOTE | LOWER_CASE, PARAGRAPH, IN_QUOTE):
        seen = np.zeros((aspect + 1, aspect + 1))
        np.add.at(seen, (source_kinds & aspect, target_kinds & aspect), 1)
        expected = np.outer(seen.sum(1), seen.sum(0)) / max(len(source_kinds), 1)
        values = np.arange(KINDS) & aspect
        agreement += np.log((seen + 2) / (expected + 2))[np.ix_(values, values)]
    return agreement.astype(np.float32)


def different_endings() -> Scores:
    """1 for kinds of which only one ends a question, or only one an exclamation."""
    ending = np.arange(KINDS) & ENDING
    mood = np.where(np.isin(ending, (QUESTION, EXCLAMATION)), ending, STOP)
    return np.not_equal.outer(mood, mood).astype(np.float32)


def different_quoting(source_kinds: Ids, target_kinds: Ids) -> Scores:
    """1 for kinds of which only one lies inside a quotation.

    It fades when one side quotes far less than the other, as where dialogue is set with dashes.
    """
    less, more = sorted(
        float((kinds & IN_QUOTE > 0).mean()) for kinds in (source_kinds, target_kinds)
    )
    inside = np.arange(KINDS) & IN_QUOTE
    balance = min(2 * less / more, 1) if more else 0
    return np.asarray(balance * np.not_equal.outer(inside, inside), np.float32)


def shared_paragraphs(source_kinds: Ids, target_kinds: Ids) -> Scores:
    """The surprise, in nats, that both sides end a paragraph at once.

    It is nothing when a side has no paragraphs, or has one for each sentence.
    """
    rate = max(float(((kinds & PARAGRAPH) > 0).mean()) for kinds in (source_kinds, target_kinds))
    ends = (np.arange(KINDS) & PARAGRAPH) > 0
    return np.outer(ends, ends).astype(np.float32) * np.float32(-np.log(max(rate, 0.02)))
