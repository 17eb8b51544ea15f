"""The compiled evidence and lexicon against their formulas, written plainly."""

import math
import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fidelign import Document
from fidelign.lexical import kernels, lexicon
from fidelign.lexical.names import sound_alikes
from fidelign.lexical.ragged import offsets
from fidelign.lexical.stems import find_stems
from fidelign.sentences.band import around, guide
from fidelign.sentences.bitext import Bitext
from fidelign.sentences.evidence import boundaries, clauses, link_kernels, links
from fidelign.sentences.evidence.lengths import LengthModel
from fidelign.sentences.hybrid import knowledge
from fidelign.sentences.hybrid.clues import Clues
from fidelign.sentences.hybrid.passes import ALL_SHAPES
from fidelign.sentences.hybrid.scorer import Scorer
from fidelign.sentences.hybrid.weights import Weights
from fidelign.sentences.lattice import Path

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


def table_and_beads(bitext, weights):
    """A filled table, and (table row, shape, source span, target span) for its two-sided beads."""
    clues = Clues(bitext)
    learnt = lexicon.learn_lexicon(clues.stems, clues.guesses, BEADS)
    known = knowledge.learn(clues, [Path(BEADS, np.ones(len(BEADS), np.float32))])
    scorer = Scorer(clues, known, learnt, weights, ALL_SHAPES)
    anchors = np.array([(0, 0), (5, 9), (12, 11), (SENTENCES, SENTENCES)])
    band = around(anchors, guide(anchors, clues.source.ends, clues.target.ends), 2, 1)
    table = scorer.table(band, 0, LengthModel(1.3, 1.0))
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
@given(seeds)
def test_word_evidence_follows_its_formula(seed):
    bitext = random_bitext(seed)
    scorer, table, beads = table_and_beads(bitext, Weights(words=0.5))
    source, target, (forward, backward) = *scorer.clues.stems[:2], scorer.lexicon
    for cell, shape, sources, targets in beads:
        expected = plain_word_score(source, sources, target, targets, forward)
        expected += plain_word_score(target, targets, source, sources, backward)
        assert table[cell, shape] == pytest.approx(0.5 * expected, abs=1e-3)


@settings(max_examples=8)
@given(seeds)
def test_length_shape_and_boundary_evidence_follow_their_formulas(seed):
    bitext = random_bitext(seed)
    weights = Weights(length_deviation=1, extra_sentence=-2, joined_pause=3, different_endings=-5)
    _, table, beads = table_and_beads(bitext, weights)
    for cell, shape, *spans in beads:
        source, target = (
            [side.sentences[n] for n in span]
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
    stems, total = Clues(random_bitext(seed)).stems, len(BEADS)
    sources, targets = ([set(row(bags, n)) for n in range(total)] for bags in stems[:2])

    def strength(stem, other):
        seen = Counter((stem in s, other in t) for s, t in zip(sources, targets, strict=True))
        rows = {x: seen[x, True] + seen[x, False] for x in (True, False)}
        columns = {y: seen[True, y] + seen[False, y] for y in (True, False)}
        if seen[True, True] < 2 or seen[True, True] * total <= rows[True] * columns[True]:
            return 0
        return sum(n * math.log(n * total / (rows[x] * columns[y])) for (x, y), n in seen.items())

    size = len(stems.kinds)
    partners, strengths = lexicon._associated(stems, BEADS)
    for stem in set().union(*sources):
        found = sorted((strength(stem, o) for o in range(size)), reverse=True)
        best = [value * (value > lexicon.THRESHOLD) for value in found[: lexicon.PARTNERS]]
        assert strengths[stem] == pytest.approx(best, abs=1e-4)

    strengths = -np.sort(-np.random.default_rng(seed).random(strengths.shape, np.float32))
    linked = [np.full(len(bags.values), kernels.UNCOUNTED, np.int32) for bags in stems[:2]]
    kernels.link(*stems[:2], BEADS, partners, strengths, *linked, np.zeros_like(strengths))
    for n in range(total):
        offers = [(strengths[s, k], s, o) for s in sources[n] for k, o in enumerate(partners[s])]
        matched = {}
        for _, stem, other in sorted(offers, reverse=True):
            if other in targets[n] and stem not in matched and other not in matched.values():
                matched[stem] = other
        found = row(stems.source._replace(values=linked[0]), n)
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
        ("Москва и Владивосток", "Moskva, Vladivostok", 2),
        ("一九五三年", "in 1953", 1),
        ("<b>fett</b>", "plan b", 0),
        ("<b>fett {name}", "<b>bold {name}", 2),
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
    found = boundaries.classify(sentences, np.zeros(4, bool), np.array([0, 4]))
    assert found.has(boundaries.IN_QUOTE)[found.kinds].tolist() == [False, True, True, False, False]


def test_a_heading_is_a_short_paragraph_with_no_full_stop():
    sentences = ["The mill", "It is old.", "It has a wheel", "Really.", "# Why?"]
    found = boundaries.classify(sentences, np.array([1, 0, 1, 1, 1], bool), np.array([0, 5]))
    assert found.ends_in(boundaries.HEADING)[found.kinds[1:]].tolist() == [1, 0, 0, 0, 1]


def test_words_get_their_kinds():
    stems = find_stems(["Tenzing joined NATO in 1953 <b>"], ["Joined"])
    expected = ["NAME", "WORD", "ACRONYM", "SHORT_WORD", "NUMBER", "TAG"]
    assert stems.kinds[row(stems.source, 0)].tolist() == [getattr(kernels, k) for k in expected]


@pytest.mark.parametrize(
    ("name", "text", "alike"),
    [
        ("Qingyang", "陈清扬来了", "清扬"),
        ("Berlin", "ذهب إلى برلين", "برلين"),
        ("London", "ロンドンへ", "ロンドン"),
    ],
)
def test_names_are_matched_by_sound_across_scripts(name, text, alike):
    assert sound_alikes([f"they saw {name} today"], [text]).entries == [(name, alike)]


def test_a_sentence_break_is_likelier_where_the_other_side_has_a_comma():
    target = ["Aaaa bbbb cccc dddd eeee ffff.", "Gggg hhhh."] * 2
    source = [
        "Mmmm nnnn oooo pppp qqqq rrrr, ssss tttt.",
        "Mmmm nnnn, oooo pppp qqqq rrrr ssss tttt.",
    ]
    found = clauses.features(
        find_stems(source, target).layouts, np.array([(0, 1, 0, 2), (1, 2, 2, 4)])
    )
    facing, astray = found["boundary_at_pause"]
    assert facing > 0 > astray


@settings(max_examples=10)
@given(seeds)
def test_link_scores_follow_their_formula(seed):
    chance, sides, looseness = np.random.default_rng(seed), [], 0.5
    for _ in range(2):
        counts, ends = chance.integers(0, 6, 6), offsets(chance.integers(20, 60, 6))
        places = np.repeat(ends[:-1], counts) + 20 * chance.random(counts.sum())
        sides.append(link_kernels.Tokens(offsets(counts), places, ends))
    source, target = sides
    shape = len(source.places), len(target.places)
    strengths = (chance.random(shape) * (chance.random(shape) < 0.4)).astype(np.float32)
    own, theirs = (chance.uniform(0.1, 2, (size, 3)).astype(np.float32) for size in shape)
    bounds = offsets((strengths > 0).sum(axis=1))
    spans, targets = np.column_stack([bounds[:-1], bounds[1:]]), strengths.nonzero()[1]
    found = link_kernels.Links(
        spans, targets.astype(np.int32), strengths[strengths > 0], own, theirs
    )
    beads = np.array([(0, 1, 0, 1), (1, 3, 2, 3), (3, 6, 1, 4)])
    scores = link_kernels.score_links(source, target, found, beads, looseness)

    for (top, bottom, left, right), score in zip(beads, scores, strict=True):
        x, y = source.ends[bottom] - source.ends[top], target.ends[right] - target.ends[left]
        rows, columns = range(*source.starts[[top, bottom]]), range(*target.starts[[left, right]])
        near, grid = np.zeros(shape), np.linspace(0, 1, 20001)
        for a in rows:
            share = (source.places[a] - source.ends[top]) / x
            length = np.diff(source.ends)[np.searchsorted(source.starts, a, "right") - 1]
            scale = 8 + 1.6 * math.sqrt(2 * (x + y) * share * (1 - share)) + looseness * length
            facing = np.append(grid, (target.places[columns] - target.ends[left]) / y)
            curve = (1 + abs(facing - share) * (x + y) / 2 / scale) ** -3
            density = curve[len(grid) :] / curve[: len(grid)].mean()
            near[a, columns] = link_kernels.STRAYS + (1 - link_kernels.STRAYS) * density
        near *= strengths
        forward = np.log(own[:, 2] + own[:, 0] * (near @ theirs[:, 1]) / (len(columns) + 1))
        backward = np.log(theirs[:, 2] + theirs[:, 0] * (own[:, 1] @ near) / (len(rows) + 1))
        expected = sum(
            logs[slice(*side.starts[n : n + 2])].sum() / math.sqrt(np.diff(side.starts)[n] + 1)
            for logs, side, span in (
                (forward, source, (top, bottom)),
                (backward, target, (left, right)),
            )
            for n in range(*span)
        )
        assert score == pytest.approx(expected, abs=2e-3)


def test_no_bead_s_links_vouch_for_that_bead():
    """Every stem occurs once, so a taught bead has nothing to show that an untaught one lacks."""
    texts = [
        [" ".join(str(side + 10 * n + k) for k in range(4)) for n in range(9)]
        for side in (100, 500)
    ]
    clues = Clues(Bitext([tuple(map(Document, "st", texts))]))
    shifted = np.vstack([BEADS[:9], BEADS[:8] + np.array([0, 0, 1, 1])])
    assert links.evidence(clues.stems, clues.guesses, BEADS[:9], shifted) == pytest.approx(
        0, abs=1e-3
    )
