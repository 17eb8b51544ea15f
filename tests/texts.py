"""Made-up texts whose true beads are known, and ways to align and score them."""

import random

from fidelign import Document
from fidelign.options.align import AlignOptions
from fidelign.sentences.methods import align_documents

_SPELLING = random.Random(0)
WORDS = ["".join(_SPELLING.sample("bdfghlmnprstaeou", 5)) for _ in range(400)]
DICTIONARY = [(word, chr(0x4E00 + number)) for number, word in enumerate(WORDS)]


def made_up(beads, seed=0, longest=9):
    """A text in Latin letters and its translation into ideographs, with their true beads.

    The two share no character, and the lengths are noisy, so only a learnt lexicon can align them
    well. With a higher ``longest``, lengths vary as much as in real text.
    """
    chance = random.Random(seed)
    weights = [1 / (rank + 10) for rank in range(400)]
    source, target, gold = [], [], []
    for _ in range(beads):
        a, b = chance.choice([(1, 1)] * 5 + [(1, 2), (2, 1)])
        meaning = chance.choices(range(400), weights, k=chance.randint(6, longest) * (a + b) // 2)
        gold.append(
            (tuple(range(len(source), len(source) + a)), tuple(range(len(target), len(target) + b)))
        )
        source += [" ".join(WORDS[n] for n in meaning[k::a]).capitalize() + "." for k in range(a)]
        free = [*meaning, *chance.choices(range(400), k=chance.randint(0, 8))]
        target += ["".join(chr(0x4E00 + n) for n in free[k::b]) + "。" for k in range(b)]
    return source, target, gold


def beads_of(*pairs, anchors=(), dictionary=(), encoder=None, threads=None, **options):
    """Each pair's beads, or None for an unrelated pair."""
    documents = [(Document("s", pair[0]), Document("t", pair[1])) for pair in pairs]
    evidence = {
        "anchors": anchors,
        "dictionary": dictionary,
        "encoder": encoder,
        "threads": threads,
    }
    found = align_documents(documents, AlignOptions(**options), **evidence)
    return [each.beads if each.relatedness.odds >= 0 else None for each in found]


def recall(beads, gold):
    return len({bead[:2] for bead in beads} & set(gold)) / len(gold)


def word_pairs(count, seed=0, words=400):
    """Tokenised pairs with their true links. Some words swap, and the target has a particle."""
    chance, pairs = random.Random(seed), []
    for _ in range(count):
        meaning = list(
            dict.fromkeys(
                chance.choices(
                    range(words),
                    [1 / (rank + 10) for rank in range(words)],
                    k=chance.randint(5, 12),
                )
            )
        )
        order = list(range(len(meaning)))
        for at in range(0, len(order) - 1, 2):
            if meaning[at] % 3 == 0:
                order[at : at + 2] = at + 1, at
        target = [chr(0x4E00 + meaning[i]) for i in order] + ["了"] * (chance.random() < 0.1)
        pairs.append(
            (
                " ".join(WORDS[n] for n in meaning),
                " ".join(target),
                [(i, j) for j, i in enumerate(order)],
            )
        )
    return pairs
