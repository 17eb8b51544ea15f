"""A corpus as the phrase-based engine learns from it: numbered, in parts of words, and linked."""

from array import array
from collections import defaultdict, deque
from collections.abc import Iterable
from concurrent.futures import Executor
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fidelign.lexical.corpus import Text, TextBuilder
from fidelign.lexical.linking.aligner import Aligner
from fidelign.lexical.ragged import Ids, Places, Ragged, expand, offsets
from fidelign.phrase.casing import capital_share
from fidelign.phrase.morphology import Habits, Morphology
from fidelign.phrase.spacing import GAPS
from fidelign.phrase.tokens import ARGUMENT, KINDS, Tokens, find_tokens

_GAP_NUMBERS = {gap: number for number, gap in enumerate(GAPS)}


class Bitext(NamedTuple):
    """Link n joins the tokens ``links[0, n]`` and ``links[1, n]``, counted through the corpus."""

    source: Text
    target: Text
    links: NDArray[np.int32]
    gaps: NDArray[np.uint8]  # before each target token
    capitals: tuple[float, float]  # each side's share of sentences that start with one

    def only(self, kept: NDArray[np.bool_]) -> "Bitext":
        """Some of the pairs. Words keep their numbers."""
        texts, tokens = [], []
        for text in self.source, self.target:
            sizes = np.diff(text.written.starts)
            tokens.append(np.repeat(kept, sizes))
            written = Ragged(text.written.values[tokens[-1]], offsets(sizes[kept]))
            texts.append(Text(written, text.forms, text.word_of, text.words))
        links = self.links[:, tokens[0][self.links[0]]]
        moved = [(np.cumsum(own) - 1)[places] for own, places in zip(tokens, links, strict=True)]
        gaps = self.gaps[tokens[1]]
        return Bitext(texts[0], texts[1], np.array(moved, np.int32), gaps, self.capitals)


def number(pairs: Iterable[tuple[str, str]]) -> Bitext:
    """A literal that both sides have becomes its kind. Only those are linked so far."""
    builders, gaps = (TextBuilder(True), TextBuilder(True)), array("B")
    links, before = array("i"), [0, 0]
    for pair in pairs:
        found = find_tokens(pair[0]), find_tokens(pair[1])
        forms = [[text[a:b] for a, b in own.spans] for text, own in zip(pair, found, strict=True)]
        for i, j in _shared(forms, *found) if found[0].kinds else ():
            forms[0][i] = forms[1][j] = found[0].kinds[i]
            links.extend((before[0] + i, before[1] + j))
        for side in 0, 1:
            builders[side].add_tokens(forms[side])
            before[side] += len(forms[side])
        gaps.extend(
            _GAP_NUMBERS.get(pair[1][a[1] : b[0]], 1)
            for a, b in pairwise([(0, 0), *found[1].spans])
        )
    source, target = builders[0].finish(), builders[1].finish()
    return Bitext(
        source,
        target,
        np.array(links, np.int32).reshape(-1, 2).T,
        np.array(gaps, np.uint8),
        (capital_share(source), capital_share(target)),
    )


def in_parts(bitext: Bitext, habits: Habits) -> Bitext:
    """With the source's rarer compounds as their parts, and its rarest forms as commoner ones."""
    source, numbers = bitext.source, defaultdict[str, int](count().__next__)
    morphology = Morphology(dict(zip(source.words, source.counts().tolist(), strict=True)), habits)
    parts = [[numbers[part] for part in morphology.simplified(word)] for word in source.words]
    starts = offsets(np.array(list(map(len, parts))))
    words, flat = source.sentences().values, np.array([n for own in parts for n in own], np.int32)
    places = offsets(np.diff(starts)[words])
    values = flat[expand(starts[words], starts[words + 1])[1]]
    written = Ragged(values, places[source.written.starts])
    text = Text(written, list(numbers), np.arange(len(numbers), dtype=np.int32), list(numbers))
    links = np.array([places[bitext.links[0]], bitext.links[1]], np.int32)
    return bitext._replace(source=text, links=links)


def linked(bitext: Bitext, pool: Executor, seed: int) -> Bitext:
    """With the word aligner's links. A shared literal keeps its one link, and gets no other."""
    texts = bitext.source, bitext.target
    found = Aligner(*texts, pool, seed).links()
    pairs = found.pairs()
    links = np.array(
        [own + text.written.starts[pairs] for own, text in zip(found[:2], texts, strict=True)],
        np.int32,
    )
    free = ~(np.isin(links[0], bitext.links[0]) | np.isin(links[1], bitext.links[1]))
    return bitext._replace(links=np.hstack([links[:, free], bitext.links]))


def of_kind(text: Text) -> NDArray[np.bool_]:
    """Whether each word stands for a kind of literal."""
    return np.array([word in KINDS for word in text.words], bool)


def sums(
    values: NDArray[np.generic], firsts: Ids | Places, ends: Ids | Places
) -> NDArray[np.float32]:
    """Of the values in each range."""
    running = np.concatenate([np.zeros(1), np.cumsum(values, dtype=np.float64)])
    return np.asarray(running[ends] - running[firsts], np.float32)


def _shared(forms: list[list[str]], source: Tokens, target: Tokens) -> Iterable[tuple[int, int]]:
    """Equal literals are paired in turn. Arguments never cross, so no phrase swaps them."""
    waiting, last = defaultdict[str, deque[int]](deque), -1
    for j in target.kinds:
        waiting[forms[1][j]].append(j)
    for i, kind in source.kinds.items():
        if own := waiting[forms[0][i]]:
            j = own.popleft()
            if kind != ARGUMENT or j > last:
                last = j if kind == ARGUMENT else last
                yield i, j
