"""The three classic methods, against the slides' examples and NLTK."""

import math
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.translate import gale_church as nltk
from texts import DICTIONARY, beads_of, made_up, recall

from fidelign import Document
from fidelign.lexical import lexicon
from fidelign.lexical.stems import find_stems
from fidelign.options.align import AlignOptions
from fidelign.sentences import lattice
from fidelign.sentences.band import around
from fidelign.sentences.bitext import Bitext
from fidelign.sentences.classic import brown_model, kernels
from fidelign.sentences.classic.brown import Brown
from fidelign.sentences.classic.kay_roescheisen import KayRoescheisen, envelope
from fidelign.sentences.methods import align_documents


def of_lengths(count, seed=0, ratio=1.0, noise=0.08):
    """The lengths of two texts, and their true beads."""
    chance, source, target, gold = random.Random(seed), [], [], []
    for _ in range(count):
        a, b = chance.choice([(1, 1)] * 12 + [(1, 2), (2, 1)])
        gold.append(
            (tuple(range(len(source), len(source) + a)), tuple(range(len(target), len(target) + b)))
        )
        own = [chance.randint(5, 40) for _ in range(a)]
        source += own
        target += [max(round(sum(own) * ratio * chance.lognormvariate(0, noise) / b), 1)] * b
    return source, target, gold


def words(*sides):
    return [[" ".join(["ab"] * length) for length in side] for side in sides]


def with_paragraphs(method, *sides):
    """The beads of two texts, each a list of paragraphs of sentences."""
    ends = [frozenset(np.cumsum([len(own) for own in side]) - 1) for side in sides]
    texts = [[sentence for own in side for sentence in own] for side in sides]
    pair = tuple(map(Document, "st", texts, ends))
    return [bead[:2] for bead in align_documents([pair], AlignOptions(method=method))[0].beads]


def test_the_slides_50_and_56_characters_differ_by_1():
    """At a ratio of 1.1. The slides' mean is of 50 and 56, the paper's of 50 and 56 / 1.1."""
    delta = kernels.difference(50, 56, 1.1)
    assert delta * math.sqrt((50 + 56 / 1.1) / 2 * 6.8) == pytest.approx(1)
    assert delta == pytest.approx(1 / math.sqrt(53 * 6.8), rel=0.03)


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.sampled_from([1.0, 1.1, 0.8]))
def test_gale_church_finds_nltk_s_beads(seed, ratio):
    source, target = words(*of_lengths(25, seed, ratio, noise=0.2)[:2])
    parameters = type("Parameters", (nltk.LanguageIndependent,), {"AVERAGE_CHARACTERS": ratio})
    expected = nltk.align_blocks(list(map(len, source)), list(map(len, target)), parameters)
    [beads] = beads_of((source, target), method="gale-church", length_ratio=ratio)
    assert [(i, j) for bead in beads for i in bead.source for j in bead.target] == sorted(expected)


def test_gale_church_aligns_paragraphs_first():
    source, target = words([30, 3], [30, 30]), words([32], [3, 29, 29])
    source, target = [source[0], source[1]], [target[0], target[1]]
    assert ((1,), (1,)) in with_paragraphs(
        "gale-church", [[*source[0], *source[1]]], [[*target[0], *target[1]]]
    )
    assert with_paragraphs("gale-church", source, target) == [
        ((0, 1), (0,)),
        ((2,), (1, 2)),
        ((3,), (3,)),
    ]


@pytest.mark.parametrize("method", ["gale-church", "brown"])
def test_a_long_text_is_aligned_window_by_window(method):
    source, target, gold = of_lengths(2500, ratio=1.4)
    assert recall(*beads_of(words(source, target), method=method), gold) > 0.93


def test_the_slides_lengths_are_an_st_and_an_stt_bead():
    """17s 25s against 19t 20t 8t. The slides' 12s is the start of the next bead."""
    model = brown_model.Model(np.array([17, 25]), np.array([19, 20, 8]), brown_model.Parameters())
    corners = np.array([(0, 0), (2, 3)])
    band = around(corners, np.zeros(3, int), 9, 0)
    path = lattice.best_path(band, brown_model.SHAPES, model.table(band))
    assert path.beads.tolist() == [[0, 1, 0, 1], [1, 2, 1, 3]]

    def curve(length):
        return math.exp(-((math.log(length / 17) - 0.072) ** 2) / (2 * 0.043))

    given = curve(19) / sum(map(curve, range(1, 200)))
    assert math.exp(path.values[0]) == pytest.approx(0.69 * (1.01 / 4.5) * given, rel=1e-3)


def test_brown_estimates_its_parameters_from_the_text():
    texts = words(*of_lengths(900, ratio=1.5, noise=0.1)[:2])
    beads, mean, variance = Brown(Bitext([tuple(map(Document, "st", texts))])).model.parameters
    assert mean == pytest.approx(math.log(1.5), abs=0.02)
    assert variance == pytest.approx(0.01, abs=0.006)
    assert beads[2:5] == pytest.approx((12 / 14, 1 / 14, 1 / 14), abs=0.03)


def test_brown_keeps_a_bead_within_a_paragraph_and_can_drop_a_mark():
    source, target = words([20, 9], [10, 20], [15, 30]), words([20, 9], [10, 20, 15, 30])
    assert with_paragraphs("brown", source, target) == [((n,), (n,)) for n in range(6)]


def test_brown_leaves_out_a_section_whose_minor_anchors_differ():
    def section(number, speakers):
        lines = words([8 + 5 * number, 30, 14 + number])[0]
        return [f"{name}{line}" for name, line in zip(speakers, lines, strict=True)]

    source = [section(n, ["Mr. Speaker: ", "", "[14:05] "]) for n in range(5)]
    target = [
        section(n, ["M. le Président : ", "", "ab " if n == 2 else "[14:05] "]) for n in range(5)
    ]
    matched = [bead for bead in with_paragraphs("brown", source, target) if all(bead)]
    assert matched == [((n,), (n,)) for n in range(15) if n // 3 != 2]


def test_the_slides_envelope():
    """Of 10 and 12 sentences, s3 may align with t1 to t6. Once s3 has t2, s2 has only t1 and t2."""
    assert envelope(np.array([(0, 0), (9, 11)]), 10)[2].tolist() == [0, 6]
    assert envelope(np.array([(0, 0), (2, 1), (9, 11)]), 10)[1].tolist() == [0, 2]


@pytest.mark.parametrize("listed", [False, True])
def test_the_slides_file_and_fichier_make_two_anchors(listed):
    from fidelign.lexical.guesses import WordList

    source = [f"{chr(0x4E00 + n)} {'file' * (n in (3, 4))}" for n in range(1, 11)]
    target = [f"{chr(0x5E00 + n)} {'fichier' * (n in (2, 5))}" for n in range(1, 13)]
    bitext = Bitext([(Document("s", source), Document("t", target))])
    method = KayRoescheisen(bitext, [WordList([("file", "fichier")], 0.5)] * listed)
    assert (method.anchors + 1).tolist() == [[1, 1], [3, 2], [4, 5], [10, 12]]
    beads = bitext.beads(0, method.align(0))
    for s, t in ((3, 2), (4, 5)):
        assert any(s - 1 in bead.source and t - 1 in bead.target for bead in beads)


@settings(max_examples=15)
@given(st.integers(0, 10**6))
def test_similarity_counts_the_most_occurrences_that_can_be_paired(seed):
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import maximum_bipartite_matching

    chance = random.Random(seed)
    texts = [[" ".join(map(str, chance.sample(range(9), 2))) for _ in range(20)] for _ in "st"]
    stems, within = find_stems(*texts), envelope(np.array([(0, 0), (7, 9), (19, 19)]), 20)
    source, target = (lexicon.index(bags, len(stems.kinds)).postings for bags in stems[:2])
    rows, columns = (np.split(side.values, side.starts[1:-1]) for side in (source, target))
    wanted = np.flatnonzero(np.diff(source.starts)).astype(np.int32)
    _, found = kernels.most_similar(source, wanted, within, stems.target, np.diff(target.starts))

    def similarity(own, theirs):
        allowed = (within[own, :1] <= theirs) & (theirs < within[own, 1:])
        paired = (maximum_bipartite_matching(csr_array(allowed)) >= 0).sum()
        return 2 * paired / (len(own) + len(theirs))

    expected = [max(similarity(rows[n], each) for each in columns if len(each)) for n in wanted]
    assert found == pytest.approx(expected)


def test_kay_roescheisen_learns_its_words_and_gains_from_a_dictionary():
    long, short = made_up(500), made_up(8)
    assert recall(*beads_of(long, method="kay-roescheisen"), long[2]) > 0.85
    alone, helped = (
        recall(*beads_of(short, method="kay-roescheisen", dictionary=own), short[2])
        for own in ((), DICTIONARY)
    )
    assert helped > max(0.85, alone + 0.1)
