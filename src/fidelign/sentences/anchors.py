"""Anchors: cells that the path very likely passes close to. The band is drawn around them."""

import math

import numpy as np

from fidelign.sentences import kernels
from fidelign.sentences.band import guide
from fidelign.sentences.bitext import Bitext
from fidelign.sentences.evidence.kernels import likeliest_partners
from fidelign.words.lexicon import Lexicon
from fidelign.words.ragged import Places

_OCCURRENCES = 24  # of a stem, searched on either side of where it is expected


def from_words(bitext: Bitext, pair: int, lexicon: Lexicon, previous: Places) -> Places:
    """The best chain of sentence pairs that share rare stems or their translations.

    Rare stems are sought all over the document, so the chain finds its way past a preface or a
    missing chapter. ``previous`` is the last chain, and says where to seek the commoner ones.
    """
    (top, left), (_, right) = corners = bitext.corners(pair)
    expected = guide(previous, bitext.source.ends, bitext.target.ends)[:-1]
    columns, evidence = likeliest_partners(
        top, expected, left, right,
        bitext.stems.source, lexicon.forward, bitext.target.index, _OCCURRENCES,
    )  # fmt: skip
    weights = evidence - np.float32(0.5 * math.log(right - left + 1))
    rows = np.flatnonzero(weights > 0)
    rows = rows[kernels.heaviest_chain(columns[rows] - left, weights[rows], right - left)]
    chain = np.column_stack([top + rows, columns[rows]])
    return np.vstack([corners[:1], _in_company(chain), corners[1:]])


def from_beads(bitext: Bitext, pair: int, beads: Places) -> Places:
    """Both ends of each of these beads."""
    corners = bitext.corners(pair)
    return np.vstack([corners[:1], beads[:, [0, 2, 1, 3]].reshape(-1, 2), corners[1:]])


def _in_company(chain: Places) -> Places:
    """Keep the anchors in runs of four that advance at a plausible slope, as chance's rarely do."""
    steps = np.diff(chain, axis=0)
    plausible = steps.max(axis=1) <= 2 * steps.min(axis=1) + 2
    runs = np.flatnonzero(plausible[:-2] & plausible[1:-1] & plausible[2:])
    return chain.take(np.unique(np.add.outer(runs, np.arange(4))), axis=0)
