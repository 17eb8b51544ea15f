"""Which stems translate which: from guesses at first, then from aligned sentences."""

from typing import NamedTuple

import numpy as np

from fidelign.lexical import kernels
from fidelign.lexical.guesses import Guesses
from fidelign.lexical.ragged import Ids, Places, Ragged, Scores, offsets
from fidelign.lexical.stems import Stems

# These were chosen on the development sets.
PARTNERS = 3  # candidate translations for each stem
THRESHOLD = 5.5  # the least log-likelihood ratio of a candidate, in nats
DISCOUNT = 0.9  # taken from each count of links
PRIOR_COUNT = 2.0  # how many occurrences the guesses are worth
GUESS_STRENGTH = 50.0  # that of a certain guess, when pairs compete for a stem


class Index(NamedTuple):
    """One language's sentences, and where each stem occurs in them."""

    bags: Ragged
    postings: Ragged  # for each stem, its sentences


class Translations(NamedTuple):
    """One direction of the lexicon.

    A stem translates to ``partners[e]`` with probability ``counts[e] / totals[stem]``. ``links``
    says what each occurrence added to those counts, so that it can be left out of its own score.
    """

    partners: Ragged
    counts: Scores
    totals: Scores
    links: Ids


class Lexicon(NamedTuple):
    """Both directions."""

    forward: Translations
    backward: Translations


def index(bags: Ragged, stems: int) -> Index:
    """Index the sentences of one language."""
    sentences = np.arange(len(bags.starts) - 1)
    return Index(bags, kernels.invert(bags, np.column_stack([sentences, sentences + 1]), stems))


def learn_lexicon(stems: Stems, guesses: Guesses, beads: Places) -> Lexicon:
    """Count links in the beads, on top of the guesses.

    A bead is a row of first and end source sentence, then first and end target sentence. With no
    beads, the lexicon holds only the guesses.
    """
    size = len(stems.kinds)
    found, strengths = _associated(stems, beads)
    # A pair that is both guessed and found stands once, with the greater strength.
    same = guesses.partners[:, :, None] == found[:, None, :]
    guessed = np.maximum(GUESS_STRENGTH * guesses.chances, (same * strengths[:, None, :]).max(2))
    found[same.any(1)] = -1
    strengths = np.hstack([guessed, strengths])
    order = np.argsort(-strengths, axis=1, kind="stable")
    partners = np.take_along_axis(np.hstack([guesses.partners, found]), order, axis=1)
    priors = np.hstack([PRIOR_COUNT * guesses.chances, np.full(found.shape, -DISCOUNT, np.float32)])
    strengths, priors = (np.take_along_axis(table, order, axis=1) for table in (strengths, priors))

    counts = np.zeros(partners.shape, np.float32)
    source_links, target_links = (
        np.full(len(bags.values), kernels.UNCOUNTED, np.int32)
        for bags in (stems.source, stems.target)
    )
    kernels.link(
        stems.source, stems.target, beads, partners, strengths, source_links, target_links, counts
    )
    counts += priors
    source, rank = np.nonzero(counts > 0)
    target, counts = partners[source, rank].astype(np.int64), counts[source, rank]
    return Lexicon(
        _translations(source, target, counts, stems.source, source_links, size),
        _translations(target, source, counts, stems.target, target_links, size),
    )


def _associated(stems: Stems, beads: Places) -> tuple[Ids, Scores]:
    """The target stems that share the most beads with each source stem, and their strengths."""
    size = len(stems.kinds)
    source_spans, target_spans = beads[:, :2].copy(), beads[:, 2:].copy()
    partners = np.full((size, PARTNERS), -1, np.int32)
    strengths = np.zeros(partners.shape, np.float32)
    numbers = np.arange(len(beads) + 1.0)
    kernels.associate(
        kernels.invert(stems.source, source_spans, size),
        stems.target,
        target_spans,
        np.diff(kernels.invert(stems.target, target_spans, size).starts),
        numbers * np.log(np.maximum(numbers, 1)),
        THRESHOLD,
        partners,
        strengths,
    )
    return partners, strengths


def _translations(
    stems: Places, partners: Places, counts: Scores, bags: Ragged, links: Ids, size: int
) -> Translations:
    order = np.argsort(stems, kind="stable")
    starts = offsets(np.bincount(stems, minlength=size))
    totals = np.bincount(bags.values[links != kernels.UNCOUNTED], minlength=size) + PRIOR_COUNT
    entries = Ragged(partners[order].astype(np.int32), starts)
    return Translations(entries, counts[order], totals.astype(np.float32), links)
