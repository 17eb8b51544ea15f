"""The classic methods by name."""

from collections.abc import Collection

from fidelign.options.words import LinkOptions
from fidelign.words.classic.distances import match_distances
from fidelign.words.classic.information import informative_pairs
from fidelign.words.classic.pairs import WordPairs, compete, places_of
from fidelign.words.classic.position import align_by_position
from fidelign.words.corpus import Text
from fidelign.words.links import Links
from fidelign.words.ragged import Places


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
