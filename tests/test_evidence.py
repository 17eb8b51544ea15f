"""The compiled evidence and lexicon against their formulas, written plainly."""

import math
import random
from collections import Counter

import numpy as np
import pytest
from fidelign.sentences.scorer import Scorer
from fidelign.sentences.weights import Weights
from hypothesis import given, settings
from hypothesis import strategies as st

from fidelign import Document
from fidelign.sentences import knowledge
from fidelign.sentences.band import around, guide
from fidelign.sentences.bitext import Bitext
from fidelign.sentences.evidence import boundaries
from fidelign.sentences.evidence.lengths import LengthModel
from fidelign.sentences.hybrid import ALL_SHAPES
from fidelign.words import kernels, lexicon
from fidelign.words.stems import find_stems

SENTENCES = 24
BEADS = np.array([(n, n + 1, n, n + 1) for n in range(SENTENCES - 4)])
seeds = st.integers(0, 10**6)


def random_bitext(seed):
    """Ideographs against numbers, translated word for word with some noise, and a few shared."""
    chance = random.Random(seed)
    source, target = [], []
    for _ in range(SENTENCES):
        words = chance.sample(range(60), chance.choice([2, 4, 7, 40]))
        source.append(
            " ".join(chr(0x4E00 + n) if n > 5 else str(n) for n in words) + chance.choice(".?,")
        )
        kept = [n if chance.random() < 0.9 else chance.randrange(60) for n in words]
        target.append(" ".join(map(str, kept)) + chance.choice(".?,"))
    return Bitext([(Document("s", source), Document("t", target))])


def row(ragged, number):
    return ragged.values[ragged.starts[number] : ragged.starts[number + 1]].tolist()


def table_and_beads(bitext, weights, piece):
    """A filled table, and (table row, shape, source span, target span) for its two-sided beads."""
    scorer = Scorer(bitext, knowledge.learn(bitext, [BEADS], [BEADS]), weights, ALL_SHAPES)
    anchors = np.array([(0, 0), (5, 9), (12, 11), (SENTENCES, SENTENCES)])
    band = around(anchors, guide(anchors, bitext.source.ends, bitext.target.ends), 2, 1)
    table = scorer.empty_table(band)
    for part in band.pieces(piece):
        scorer.fill(table, part, 0, LengthModel(1.3, 1.0))
    cells = [(i, j) for i in range(SENTENCES + 1) for j in range(band.low[i], band.high[i])]
    beads = [
        (number, shape, range(i - a, i), range(j - b, j))
        for number, (i, j) in enumerate(cells)
        for shape, (a, b) in enumerate(ALL_SHAPES)
        if a and b and (i - a, j - b) in cells
    ]
    return scorer, table, random.Random(0).sample(beads, 60)


def plain_word_score(own, own_span, other, other_span, translations):
    seen = [stem for sentence in other_span for stem in row(other, sentence)]
    frequency, score = Counter(other.values.tolist()), 0.0
    for at in range(own.starts[own_span.start], own.starts[own_span.stop]):
        stem, link, ratio = own.values[at], translations.links[at], 1.0
        for entry in range(*translations.partners.starts[stem : stem + 2]):
            partner = translations.partners.values[entry]
            chance = translations.counts[entry] - (link == partner)
            chance /= translations.totals[stem] - (link != kernels.UNCOUNTED)
            if chance >= 0.02:
                rate = frequency[partner] / len(other.values)
                ratio += chance * (seen.count(partner) / (len(seen) + 1) / rate - 1)
        score += math.log(ratio)
    return score


@settings(max_examples=8)
@given(seeds, st.sampled_from([3, 100]))
def test_word_evidence_follows_its_formula(seed, piece):
    bitext = random_bitext(seed)
    scorer, table, beads = table_and_beads(bitext, Weights(words=0.5), piece)
    source, target, (forward, backward) = *bitext.stems[:2], scorer.knowledge.lexicon
    for cell, shape, sources, targets in beads:
        expected = plain_word_score(source, sources, target, targets, forward)
        expected += plain_word_score(target, targets, source, sources, backward)
        assert table[cell, shape] == pytest.approx(0.5 * expected, abs=1e-3)


@settings(max_examples=8)
@given(seeds, st.sampled_from([3, 100]))
def test_length_shape_and_boundary_evidence_follow_their_formulas(seed, piece):
    bitext = random_bitext(seed)
    weights = Weights(length_deviation=1, extra_sentence=-2, joined_pause=3, different_endings=-5)
    _, table, beads = table_and_beads(bitext, weights, piece)
    for cell, shape, *spans in beads:
        source, target = (
            [side.documents[0].segments[n] for n in span]
            for side, span in zip((bitext.source, bitext.target), spans, strict=True)
        )
        x = sum(3 if c > "z" else c != " " for c in "".join(source)) * 1.3**0.5
        y = sum(c != " " for c in "".join(target)) / 1.3**0.5
        expected = -abs(x - y) / math.sqrt(x + y + 1) - 2 * (len(source + target) - 2)
        expected += 3 * sum(text.endswith(",") for text in source[:-1] + target[:-1])
        expected -= 5 * (source[-1].endswith("?") != target[-1].endswith("?"))
        assert table[cell, shape] == pytest.approx(expected, abs=1e-3)


@settings(max_examples=10)
@given(seeds)
def test_candidates_and_links_equal_a_g_test_and_a_greedy_matching(seed):
    stems, total = random_bitext(seed).stems, len(BEADS)
    sources, targets = ([set(row(bags, n)) for n in range(total)] for bags in stems[:2])

    def strength(stem, other):
        seen = Counter((stem in s, other in t) for s, t in zip(sources, targets, strict=True))
        rows = {x: seen[x, True] + seen[x, False] for x in (True, False)}
        columns = {y: seen[True, y] + seen[False, y] for y in (True, False)}
        if seen[True, True] < 2 or seen[True, True] * total <= rows[True] * columns[True]:
            return 0
        return sum(n * math.log(n * total / (rows[x] * columns[y])) for (x, y), n in seen.items())

    size = len(stems.kinds)
    partners, strengths = lexicon._candidates(stems, BEADS, np.zeros(size))
    for stem in set().union(*sources):
        found = sorted((strength(stem, o) for o in range(size) if o != stem), reverse=True)
        best = [value * (value > lexicon.THRESHOLD) for value in found[: lexicon.PARTNERS]]
        assert strengths[stem, 1:] == pytest.approx(best, abs=1e-4)

    strengths = -np.sort(-np.random.default_rng(seed).random(strengths.shape, np.float32))
    links = [np.full(len(bags.values), kernels.UNCOUNTED, np.int32) for bags in stems[:2]]
    kernels.link(*stems[:2], BEADS, partners, strengths, *links, np.zeros_like(strengths))
    for n in range(total):
        offers = [(strengths[s, k], s, o) for s in sources[n] for k, o in enumerate(partners[s])]
        matched = {}
        for _, stem, other in sorted(offers, reverse=True):
            if other in targets[n] and stem not in matched and other not in matched.values():
                matched[stem] = other
        found = row(stems.source._replace(values=links[0]), n)
        assert found == [matched.get(stem, kernels.UNLINKED) for stem in row(stems.source, n)]


@pytest.mark.parametrize(
    ("source", "target", "shared"),
    [
        ("Die Expedition", "L'EXPÉDITION", 1),
        ("Kontakte", "contacts", 1),
        ("8.848 m im Jahr 1953", "8,848 metres in 1953", 2),
        ("٢٠٢٤", "２０２４", 1),
        ("am 03.05.", "le 3/5", 2),
        ("你好吗？", "How are you?", 1),
        ("コンピュータ", "コンピューター", 5),
        ("好，走", "Well, go", 1),
        ("Haus 12", "house 21", 0),
    ],
)
def test_cognates_and_numbers_share_stems(source, target, shared):
    stems = find_stems([source], [target])
    assert len(set(row(stems.source, 0)) & set(row(stems.target, 0))) == shared


@pytest.mark.parametrize(
    "sentences",
    [
        ["He said: 'Go.", "It's late.", "Go now.'", "She didn't."],
        ["Er rief: „Geh.", "Es ist spät.", "Geh jetzt.“", "Sie blieb."],
        ["»Geh.", "Es ist spät.", "Geh«, rief er.", "Sie blieb."],
        ["他说：“走吧。", "太晚了。", "快走。”", "她没走。"],
    ],
)
def test_boundaries_inside_a_quotation(sentences):
    kinds = boundaries.classify(sentences, np.zeros(4, bool))
    assert (kinds & boundaries.IN_QUOTE > 0).tolist() == [False, True, True, False, False]
