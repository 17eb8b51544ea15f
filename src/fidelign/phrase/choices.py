"""The translation options of a batch of sentences, which no weight has touched yet."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fidelign.lexical.corpus import fold
from fidelign.lexical.ragged import Ids, Places, Scores, expand, offsets
from fidelign.ngrams.automaton import NO_CONTEXT
from fidelign.ngrams.grams import UNKNOWN
from fidelign.phrase.features import COPIED, LOCAL, PHRASES, STORED, WORDS
from fidelign.phrase.model import PhraseModel
from fidelign.phrase.reading import Sentence, Word
from fidelign.phrase.table import LONGEST, hashes
from fidelign.phrase.tokens import ARGUMENT, find_tokens

LN_10 = math.log(10)
_WALLS = frozenset('.!?:;()[]{}<>|="“”„«»。！？：；（）「」')
_UNSEEN_ORDER = np.log([0.7, 0.06, 0.14, 0.1])  # for what is copied; much as for rare words


class Choices(NamedTuple):
    """A choice is an entry of the table or, where ``entries`` has -1, a word's own text."""

    sentences: Sequence[Sentence]
    starts: Places  # of each sentence, in words
    walls: Places
    ordered: Places
    cells: Places  # for each choice: its first word times LONGEST, and its further words
    entries: Places
    features: Scores  # [choices, LOCAL]
    own_order: Scores
    next_order: Scores
    words: Ids  # as the language model numbers them
    places: Places  # where each choice's begin
    estimates: NDArray[np.float64]  # their log probability, out of context


def gather(model: PhraseModel, sentences: Sequence[Sentence]) -> Choices:
    """Each word has at least one choice of its own, so every sentence can be translated."""
    table, source = model.table, [word for each in sentences for word in each.words]
    starts = offsets(np.array([len(each.words) for each in sentences]))
    firsts, further = np.divmod(np.arange(len(source) * LONGEST), LONGEST)
    cells = np.flatnonzero(firsts + further < np.repeat(starts[1:], np.diff(starts))[firsts])
    numbers = np.array([word.number for word in source], np.int32)
    phrases = table.find(hashes(numbers, firsts[cells], further[cells] + 1))
    copies = cells[(phrases < 0) & (further[cells] == 0)]
    cells, phrases = cells[phrases >= 0], phrases[phrases >= 0]
    holders, entries = expand(table.starts[phrases], table.starts[phrases + 1])

    copied = [
        [model.target_numbers.get(word, UNKNOWN) for word in target_words(source[place])]
        for place in (copies // LONGEST).tolist()
    ]
    spans = table.places[entries], table.places[entries + 1]
    sizes = np.concatenate([spans[1] - spans[0], np.array(list(map(len, copied)), np.int64)])
    words = np.concatenate([
        model.form_numbers[table.forms[expand(*spans)[1]]],
        np.array([word for own in copied for word in own], np.int32),
    ])  # fmt: skip
    features = np.zeros((len(sizes), LOCAL), np.float32)
    features[: len(entries), :STORED] = table.features[entries]
    features[:, PHRASES], features[:, WORDS] = 1, sizes
    features[len(entries) :, COPIED] = [needs_translation(source[at]) for at in copies // LONGEST]
    unseen, places = np.tile(_UNSEEN_ORDER, (len(copies), 1)), offsets(sizes)
    alone = model.automaton.extend(
        np.full(len(sizes), NO_CONTEXT, np.int32), words, places[:-1], places[1:]
    )
    return Choices(
        sentences,
        starts,
        np.array([_bits([_is_wall(word, each) for word in each.words]) for each in sentences]),
        np.array([_bits([word.kind == ARGUMENT for word in each.words]) for each in sentences]),
        np.concatenate([cells[holders], copies]),
        np.concatenate([entries, np.full(len(copies), -1)]),
        features,
        np.vstack([table.own_order[entries], unseen], dtype=np.float32),
        np.vstack([table.next_order[phrases[holders]], unseen], dtype=np.float32),
        words,
        places,
        alone.scores * LN_10,
    )


def target_words(word: Word) -> list[str]:
    """What the target's models see of a source word that is copied, or of a fixed target."""
    if not word.is_fixed:
        return [word.kind or fold(word.text)]
    spans, kinds = find_tokens(word.text)
    return [kinds.get(n) or fold(word.text[a:b]) for n, (a, b) in enumerate(spans)]


def needs_translation(word: Word) -> bool:
    """Whether it has letters, and is neither a literal nor fixed."""
    return not (word.is_fixed or word.kind) and any(map(str.isalpha, word.text))


def _is_wall(word: Word, sentence: Sentence) -> bool:
    return sentence.walls if word.is_fixed else word.text in _WALLS or word.is_markup


def _bits(flags: list[bool]) -> int:
    return sum(1 << n for n, flag in enumerate(flags) if flag)
