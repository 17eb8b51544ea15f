"""The position and offset model: a word's translation is about as far through its sentence.

A target word comes from a source word with the chance t(target | source) * o(offset), where the
offset is its distance from the place that is proportional to the source word's. Both tables are
learnt by expectation maximisation. Function words and punctuation take no part.
"""

from collections.abc import Collection

import numpy as np

from fidelign.lexical.classic import kernels
from fidelign.lexical.classic.pairs import WordPairs, count_near, links_at, occurrences
from fidelign.lexical.corpus import Text
from fidelign.lexical.links import Links
from fidelign.lexical.ragged import Ids, Places
from fidelign.lexical.roles import find_roles

WINDOW = 20  # words to either side
_ROUNDS = 8
_PRIOR = 30  # links at offset 0 that are assumed, with fewer farther off
_TINY = 1e-12  # keeps every chance above zero


def align_by_position(
    source: Text, target: Text, stoplist: Collection[str] | None
) -> tuple[WordPairs, Links]:
    """The translation probabilities, and the most probable alignment."""
    own, other = _content(source, stoplist), _content(target, stoplist)
    places, windows = occurrences(own, len(source.words)), _windows(source, target)
    pairs = count_near(places, windows[:2], other, target.counts(), 0.0)
    rows, best = pairs.rows(len(source.words)), np.zeros(0, np.int64)
    translations = np.ones(len(pairs.source))
    offsets = prior = _PRIOR / (1 + np.abs(np.arange(-WINDOW, WINDOW + 1.0)))
    for _ in range(_ROUNDS if len(translations) else 0):
        counts, moves, best = kernels.weigh_offsets(
            places, windows, other, rows, translations, offsets
        )
        translations = (counts + _TINY) / np.bincount(pairs.source, counts + _TINY)[pairs.source]
        offsets = (moves + prior) / (moves + prior).sum()
    linked = np.flatnonzero(best >= 0)
    linked = linked[np.argsort(best[linked], kind="stable")]
    links = links_at(best[linked], linked, source, target)
    counted = np.bincount(pairs.find(own[best[linked]], other[linked]), minlength=len(translations))
    return pairs._replace(scores=translations, counts=counted), links


def _content(text: Text, stoplist: Collection[str] | None) -> Ids:
    """The text's words, with -1 for those that take no part."""
    roles, words = find_roles(text, stoplist), text.sentences().values
    return np.where((roles.function | roles.marks)[words], np.int32(-1), words)


def _windows(source: Text, target: Text) -> tuple[Places, Places, Places]:
    """For each source place: the first target place in its window, the end, and the centre."""
    own, other = source.written.starts, target.written.starts
    pairs = np.repeat(np.arange(len(source)), np.diff(own))
    shares = (np.arange(own[-1]) - own[pairs] + 0.5) / np.diff(own)[pairs]
    centres = other[pairs] + (shares * np.diff(other)[pairs]).astype(np.int64)
    firsts = np.maximum(centres - WINDOW, other[pairs])
    return firsts, np.minimum(centres + WINDOW + 1, other[pairs + 1]), centres
