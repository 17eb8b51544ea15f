"""How much each kind of evidence counts. ``scripts/fit_weights.py`` writes the shipped values."""

import json
from importlib.resources import files
from typing import NamedTuple


class Weights(NamedTuple):
    """A bead's score is the sum of these, each times its feature."""

    # Shape
    leftover: float = 0.0
    match: float = 0.0
    extra_sentence: float = 0.0  # each beyond 1:1
    any_extra: float = 0.0
    many_to_many: float = 0.0
    learnt_shape: float = 0.0  # the log of the shape's frequency in these documents
    learnt_omission: float = 0.0  # how often the translator leaves a sentence out
    learnt_omission_length: float = 0.0  # the more often, the less it matters that it is short
    gap_opening: float = 0.0
    gap_sentence: float = 0.0
    # Length
    length_deviation: float = 0.0
    length_rarity: float = 0.0
    leftover_length: float = 0.0  # its logarithm, less the median's
    leftover_tiny: float = 0.0
    joined_short: float = 0.0  # how short the shorter of two joined sentences is
    # Boundaries
    leftover_bare: float = 0.0  # it has no closing punctuation, like a caption
    joined_bare: float = 0.0
    joined_pause: float = 0.0  # a bead runs on over a comma, a colon or a semicolon
    joined_lower_case: float = 0.0
    joined_unfinished: float = 0.0
    joined_paragraphs: float = 0.0
    learnt_joining: float = 0.0
    different_endings: float = 0.0
    different_quoting: float = 0.0
    learnt_agreement: float = 0.0
    shared_paragraphs: float = 0.0
    shared_headings: float = 0.0
    # The lexicon, in the passes over a band
    words: float = 0.0
    # The rest is found only for a shortlist of beads.
    length_outlier: float = 0.0
    boundary_at_pause: float = 0.0
    boundary_at_boundary: float = 0.0
    missing_pauses: float = 0.0
    links: float = 0.0
    token_vectors: float = 0.0
    sentence_vectors: float = 0.0
    settled: float = 0.0  # the bead was so sure that its sentences were not encoded


class Calibration(NamedTuple):
    """The log-odds that a bead is right: the sum of these, each times its feature."""

    match: float = 0.0
    match_odds: float = 1.0  # as forward-backward has them
    doubt_nearby: float = 0.0
    over_two_sentences: float = 0.0
    over_three_sentences: float = 0.0
    leftover: float = 0.0
    leftover_odds: float = 1.0
    leftovers_in_a_row: float = 0.0


class Tuning(NamedTuple):
    """Weights for each stage."""

    first: Weights  # the first pass, when nothing has been learnt
    later: Weights
    shortlist: Weights
    encoded: Weights
    shortlist_confidence: Calibration = Calibration()
    encoded_confidence: Calibration = Calibration()


def shipped() -> Tuning:
    """The weights that come with the package."""
    stored = json.loads(files(__package__).joinpath("weights.json").read_text("utf-8"))
    kinds = Tuning.__annotations__
    return Tuning(**{name: kinds[name](**values) for name, values in stored.items()})
