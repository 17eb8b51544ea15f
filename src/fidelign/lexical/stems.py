"""Sentences as bags of stems, in any script and with no knowledge of the language.

A stem is a word's first letters without case or accents, a number, a tag, or a telling punctuation
mark. Scripts without spaces give single ideographs, pairs of kana or triples of letters instead.
Both languages share one vocabulary, so a cognate or a number is the same stem on both sides.
"""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fidelign.lexical import kernels
from fidelign.lexical.characters import Characters, describe
from fidelign.lexical.kernels import ACRONYM, MARK, NAME, NUMBER, TAG, WORD
from fidelign.lexical.ragged import Ids, Places, Ragged, Scores, offsets

_CHUNK = 2000  # sentences held as code points at once
_TAG_SALT = 0x5DEECE66D << 2  # keeps <b> apart from the word b
_DIGITS = str.maketrans("〇零○一二三四五六七八九", "000123456789")
_SPELT_YEAR = re.compile("[〇零○一二三四五六七八九]{3,}")  # 一九五三
_LONGEST = 2500  # letters. A line that holds a whole book must not outweigh all the others
_TRAILING = 3  # letters: a pause with no more than this after it is the sentence's own end


class Layout(NamedTuple):
    """Where things stand in one language's text. Length is in Latin letters or their like."""

    ends: Places  # the length of all the text before each boundary between sentences
    places: Scores  # of each stem in its sentence
    pauses: Places  # of the commas and the like inside sentences, in the whole text


class Stems(NamedTuple):
    """The distinct stems of each sentence, in the order in which they first occur there."""

    source: Ragged
    target: Ragged
    layouts: tuple[Layout, Layout]
    kinds: NDArray[np.uint8]  # for each stem: WORD, NUMBER, NAME and so on
    keys: Places  # for each stem, its hash

    def look_up(self, phrases: Sequence[str]) -> Ragged:
        """The stems of some other text. One that no sentence has is -1."""
        tokens = _tokens(phrases)
        return Ragged(self.numbers(tokens.keys).astype(np.int32), offsets(tokens.counts))

    def numbers(self, keys: Places) -> Places:
        """The stem that has each of these hashes, or -1."""
        order = np.argsort(self.keys)
        found = np.append(order, -1)[np.searchsorted(self.keys[order], keys)]
        return np.where(np.append(self.keys, 0)[found] == keys, found, -1)


class _Tokens(NamedTuple):
    keys: Places
    kinds: NDArray[np.uint8]
    places: Scores
    counts: Places  # for each sentence
    lengths: Places
    pauses: Places  # in their sentences
    pause_counts: Places


def find_stems(source: Sequence[str], target: Sequence[str]) -> Stems:
    """Number the stems of all the sentences of two languages."""
    tokens = _tokens([*source, *target])
    starts = offsets(tokens.counts)
    ids, new, keys = kernels.number_stems(tokens.keys, starts)
    kinds = np.full(len(keys), TAG, np.uint8)
    np.minimum.at(kinds, ids, tokens.kinds)  # a name is a word that always has its capital

    values, places = ids[new], tokens.places[new]
    starts = np.searchsorted(np.flatnonzero(new), starts)
    ends, pause_starts = offsets(np.maximum(tokens.lengths, 1)), offsets(tokens.pause_counts)
    pauses = tokens.pauses + np.repeat(ends[:-1], tokens.pause_counts)
    bags, layouts = [], []
    for first, end in ((0, len(source)), (len(source), len(starts) - 1)):
        own = slice(starts[first], starts[end])
        bags.append(Ragged(values[own], starts[first : end + 1] - own.start))
        own_pauses = pauses[pause_starts[first] : pause_starts[end]] - ends[first]
        layouts.append(Layout(ends[first : end + 1] - ends[first], places[own], own_pauses))
    return Stems(bags[0], bags[1], (layouts[0], layouts[1]), kinds, keys)


def count_stems(texts: Sequence[str]) -> tuple[Places, Places]:
    """The hashes of the stems, sorted, and how often each occurs."""
    return np.unique(_tokens(texts).keys, return_counts=True)


def _tokens(sentences: Sequence[str]) -> _Tokens:
    chunks = [_chunk(sentences[at : at + _CHUNK]) for at in range(0, len(sentences) or 1, _CHUNK)]
    return _Tokens(*(np.concatenate(part) for part in zip(*chunks, strict=True)))


def _chunk(sentences: Sequence[str]) -> _Tokens:
    folded = [unicodedata.normalize("NFKD", sentence) for sentence in sentences]
    starts = offsets(np.array([len(text) for text in folded]))
    text = _SPELT_YEAR.sub(lambda found: found[0].translate(_DIGITS), "".join(folded))
    characters = describe(text + "  ")  # so that looking past either end finds a space
    keys, firsts, lasts = kernels.stem_keys(characters.roles, characters.codes, starts)
    kinds = _kinds(characters, keys, firsts, lasts)
    keys[kinds == TAG] ^= _TAG_SALT

    reached = offsets(characters.lengths)
    begins, counts = reached[starts], np.diff(np.searchsorted(firsts, starts))
    places = (reached[firsts] + reached[lasts + 1]) / 2 - np.repeat(begins[:-1], counts)

    marks = np.flatnonzero(characters.pausing)
    digits = np.minimum(*(characters.roles[marks + step] == kernels.DIGIT for step in (-1, 1)))
    marks = marks[~characters.pausing[marks + 1] & ~digits]
    holders = np.searchsorted(starts, marks, side="right") - 1
    inner = begins[holders + 1] - reached[marks + 1] > _TRAILING
    inner &= reached[marks + 1] - begins[holders] < _LONGEST
    pauses = (reached[marks + 1] - begins[holders])[inner]
    pause_counts = np.bincount(holders[inner], minlength=len(sentences))
    lengths, places = np.minimum(np.diff(begins), _LONGEST), np.minimum(places, _LONGEST)
    return _Tokens(keys, kinds, places.astype(np.float32), counts, lengths, pauses, pause_counts)


def _kinds(characters: Characters, keys: Places, firsts: Ids, lasts: Ids) -> NDArray[np.uint8]:
    kinds = (keys & 3).astype(np.uint8)
    capital = np.flatnonzero(characters.capitals[firsts])
    all_capitals = characters.capitals[lasts[capital]] & (lasts[capital] > firsts[capital])
    kinds[capital[kinds[capital] == WORD]] = NAME
    kinds[capital[all_capitals]] = ACRONYM
    # <b>, </b>, {name}, {0} and %s
    before = characters.points[firsts - 1]
    after_slash = np.flatnonzero(before == ord("/"))
    before[after_slash] = characters.points[firsts[after_slash] - 2]
    format_letter = (before == ord("%")) & (firsts == lasts) & (kinds == kernels.SHORT_WORD)
    angled = (before == ord("<")) & (kinds != NUMBER)
    kinds[(angled | format_letter | (before == ord("{"))) & (kinds != MARK)] = TAG
    return kinds
