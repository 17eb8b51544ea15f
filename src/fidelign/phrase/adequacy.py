"""How well a given target translates its source, by the word tables in both directions."""

from collections.abc import Iterable, Sequence

import numpy as np

from fidelign.core.matches import Span
from fidelign.core.translation import Mark, Marks, PairScore
from fidelign.lexical.corpus import fold
from fidelign.ngrams.grams import FIRST_WORD
from fidelign.phrase.decoder import Decoder
from fidelign.phrase.reading import NO_WORD
from fidelign.phrase.tokens import find_tokens

_FLOOR = 0.002  # the chance that is left to a word which nothing explains
_UNJUDGED = 0.05  # and to one that the tables do not know
_FAINT = 0.02  # a best link below this explains nothing
_CONTENT = 0.8  # a word that had a link less often than this may stand for nothing
_ROWS = 256  # source words that are compared at once, which bounds the memory


def score_pair(decoder: Decoder, source: str, target: str, explain: bool) -> PairScore:
    """Adequacy is the mean log of each word's best link, averaged over the two sides.

    log P is the target's under IBM Model 1. A token that both sides have explains itself.
    """
    model, lexicon = decoder.model, decoder.model.lexicon
    words, (spans, kinds) = decoder.reader.words(source), find_tokens(target)
    spelt = [fold(word.text) for word in words], [fold(target[a:b]) for a, b in spans]
    theirs = [
        model.target_numbers.get(word, FIRST_WORD + NO_WORD) - FIRST_WORD for word in spelt[1]
    ]
    numbers = np.array([NO_WORD if w.kind else w.number for w in words], int), np.array(theirs, int)
    (rows, row_of, times), (columns, column_of, _) = (
        np.unique(own, return_inverse=True, return_counts=True) for own in numbers
    )
    by_row, by_column, summed = np.zeros(len(rows)), np.zeros(len(columns)), np.zeros(len(columns))
    for first in range(0, len(rows), _ROWS):
        own = slice(first, first + _ROWS)
        reverse, forward = lexicon.chances(*np.broadcast_arrays(rows[own, None], columns))
        by_row[own], by_column = reverse.max(1, initial=0), np.maximum(by_column, forward.max(0))
        summed += times[own] @ forward
    literals = [bool(word.kind) for word in words], [n in kinds for n in range(len(spans))]
    means, suspects, shared = [], [], {*spelt[0]} & {*spelt[1]}
    for side, best in enumerate((by_row[row_of], by_column[column_of])):
        is_shared = np.array([word in shared for word in spelt[side]], bool)
        is_literal, is_known = np.array(literals[side], bool), numbers[side] != NO_WORD
        seen, bare = lexicon.seen[side][numbers[side]], lexicon.bare[side][numbers[side]]
        spare = np.where(is_known, _UNJUDGED * (bare + 1) / (seen + 1), _UNJUDGED) * ~is_literal
        chances = np.maximum(np.maximum(best, is_shared), spare + _FLOOR)
        means.append(np.log(chances).mean() if len(best) else np.log(_FLOOR))
        matters = is_literal | is_known & ((seen - bare) / (seen + 1) >= _CONTENT)
        suspects.append(matters & ~is_shared & (best < _FAINT))
    copies = np.array([word in shared for word in spelt[1]], bool)
    log_p = np.log((np.maximum(summed[column_of], copies) + _FLOOR) / (len(words) + 1)).sum()
    marks = explain and Marks(
        dropped=marked(source, _words_among(source, [word.span for word in words], suspects[0])),
        invented=marked(target, _words_among(target, spans, suspects[1])),
    )
    return PairScore(float(np.mean(means)), float(log_p), None, marks or None)


def marked(text: str, spans: Iterable[Span]) -> list[Mark]:
    """Each once, and in order."""
    return [Mark(start, end, text[start:end]) for start, end in sorted({*spans})]


def _words_among(text: str, spans: Sequence[Span], chosen: Iterable[bool]) -> list[Span]:
    own = (span for span, is_chosen in zip(spans, chosen, strict=True) if is_chosen)
    return [(start, end) for start, end in own if any(map(str.isalnum, text[start:end]))]
