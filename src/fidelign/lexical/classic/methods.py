"""The classic methods by name."""

from collections.abc import Collection

from fidelign.lexical.classic.distances import match_distances
from fidelign.lexical.classic.information import informative_pairs
from fidelign.lexical.classic.pairs import WordPairs, compete, places_of
from fidelign.lexical.classic.position import align_by_position
from fidelign.lexical.corpus import Text
from fidelign.lexical.links import Links
from fidelign.lexical.ragged import Places
from fidelign.options.words import LinkOptions


def link_by(
    source: Text, target: Text, options: LinkOptions, stoplist: Collection[str] | None
) -> Links:
    """Link the words of sentence pairs by the method that the options name."""
    return _linked(source, target, options, stoplist)[1]


def pair_by(
    source: Text, target: Text, options: LinkOptions, stoplist: Collection[str] | None
) -> tuple[WordPairs, tuple[Places, Places]]:
    """A method's own scored pairs, and the places in the two texts at which it joined any.

    For distances, the texts need not be aligned.
    """
    if options.method == "distances":
        return match_distances(source, target)
    pairs, links = _linked(source, target, options, stoplist)
    return pairs, places_of(links, source, target)


def _linked(
    source: Text, target: Text, options: LinkOptions, stoplist: Collection[str] | None
) -> tuple[WordPairs, Links]:
    if options.method == "position":
        return align_by_position(source, target, stoplist)
    if options.method == "distances":
        pairs = match_distances(source, target)[0]
    else:
        pairs = informative_pairs(source, target, options.threshold)
    return pairs, compete(pairs, source, target)
