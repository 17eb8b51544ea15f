"""Repair without word links, as a three-way merge.

The engine translates both the match's source and the query. Where its two translations agree,
the match's translation stays. Where they differ, the difference is the query's.
"""

from itertools import pairwise

from rapidfuzz.distance import Indel

from fidelign.memory.values import Edit
from fidelign.text.tokens import token_spans


def merge_edits(base: str, target: str, new: str) -> list[Edit]:
    """What to replace in the target, for it to change as ``base`` changes into ``new``.

    >>> merge_edits("A man is on a bench.", "A gent is on a bench.", "A man is on a red wall.")
    [((14, 20), ' red wall')]
    """
    texts = base, target, new
    spans = [token_spans(text) for text in texts]
    words = [[text[a:b] for a, b in own] for text, own in zip(texts, spans, strict=True)]
    in_target, in_new = (common_words(words[0], other) for other in words[1:])
    anchors = [(n, in_target[n], in_new[n]) for n in sorted(in_target.keys() & in_new.keys())]
    edits = []
    for last, following in pairwise([(-1, -1, -1), *anchors, tuple(map(len, words))]):
        if words[0][last[0] + 1 : following[0]] != words[2][last[2] + 1 : following[2]]:
            old, fresh = (
                (
                    spans[n][last[n]][1] if last[n] >= 0 else 0,
                    [*spans[n], (len(texts[n]), 0)][following[n]][0],
                )
                for n in (1, 2)
            )
            edits.append((old, new[slice(*fresh)]))
    return edits


def common_words(one: list[str], other: list[str]) -> dict[int, int]:
    """The places of a longest common subsequence."""
    blocks = Indel.editops(one, other).as_matching_blocks()
    return {a + n: b + n for a, b, size in blocks for n in range(size)}
