"""Choosing among repairs and the engine's translations: the one that the others agree with most.

This is minimum Bayes risk decoding (Kumar and Byrne, 2004). The weights were chosen on text that
was held out of a memory: whole programs' strings, and strings of the programs that it has.
"""

import math
from collections.abc import Sequence

from fidelign.memory.scoring import plain_tokens

_USUAL_CONFIDENCE = 0.7  # at which the engine has one vote
_NEW_TO_IT = 0.5  # its share of that, if it has not learnt from the match
_BELOW = 0.9  # and then, the most that it has of the best repair's
_SPREAD = 2  # of the engine's scores, over which its vote is shared
# A perfect match's votes for a segment of so many tokens. A longer match is less of a chance.
_REPAIR, _USUAL_TOKENS, _MOST_TOKENS = 1.2, 8, 40


def elect(
    source: str,
    repairs: Sequence[tuple[str, float]],
    own: Sequence[tuple[str, float]],
    confidence: float,
    is_learnt: bool,
) -> int:
    """The winner's place among the repairs and then the engine's own, each given with its score.

    An engine that has learnt from the match knows its wording, and may have reason to prefer
    another. One that has not can only help to choose among repairs.
    """
    most = _REPAIR * math.sqrt(min(len(plain_tokens(source)), _MOST_TOKENS) / _USUAL_TOKENS)
    weights = [most * (score / 100) ** 3 for _, score in repairs]
    votes = (confidence / _USUAL_CONFIDENCE) ** 2
    votes = votes if is_learnt else min(_NEW_TO_IT * votes, _BELOW * max(weights))
    shares = [math.exp((score - own[0][1]) / _SPREAD) for _, score in own]
    weights += [votes * share / sum(shares) for share in shares]
    grams = [_grams(text) for text, _ in (*repairs, *own)]

    def support(one: set[object]) -> float:
        return sum(w * _overlap(one, other) for w, other in zip(weights, grams, strict=True))

    return max(range(len(grams)), key=lambda n: support(grams[n]))


def agreement(one: str, other: str) -> float:
    """The share of their n-grams, of up to three tokens, that two texts have in common."""
    return _overlap(_grams(one), _grams(other))


def _overlap(one: set[object], other: set[object]) -> float:
    return 2 * len(one & other) / max(len(one) + len(other), 1)


def _grams(text: str) -> set[object]:
    tokens = plain_tokens(text)
    return {
        tuple(tokens[n : n + size]) for size in (1, 2, 3) for n in range(len(tokens) - size + 1)
    }
