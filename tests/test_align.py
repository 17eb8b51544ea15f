"""Alignment as users call it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from texts import DICTIONARY, beads_of, made_up, recall

import fidelign
from fidelign import Bead


def test_the_example_is_aligned_as_it_was_translated(example):
    result = fidelign.align(example / "de", example / "en")
    pairs = [pair[:2] for pair in result.pairs()]
    assert result.languages == ("de", "en")
    assert len(pairs) == 66
    assert ("Die Post kommt mit dem Schlitten.", "The post comes by sledge.") in pairs
    assert (
        "Der Eintritt kostet 6 Euro; Kinder zahlen nichts.",
        "Admission costs 6 euros. Children pay nothing.",
    ) in pairs
    assert (
        "Das neue Rad ist aus Eiche. Es ist 5 Meter hoch.",
        "The new wheel is made of oak and is 5 metres high.",
    ) in pairs
    assert not any("Readers from abroad" in target for _, target in pairs)
    assert "target: 71 of 72 sentences aligned (98.6%), 1 left over" in result.summary()


segments = st.lists(
    st.sampled_from(["", "", "Yes.", "1", "?", "A longer one, 12.", "汉字。", "x" * 900])
    | st.text(max_size=12).map(str.strip),
    min_size=1,
    max_size=25,
).filter(any)


methods = pytest.mark.parametrize("method", ["hybrid", "gale-church", "brown", "kay-roescheisen"])


def check_partition(pair, beads):
    for side in (0, 1):
        assert sorted(n for bead in beads for n in bead[side]) == list(range(len(pair[side])))
    assert all((bead.source or bead.target) and 0 <= bead.confidence <= 1 for bead in beads)


@methods
@given(st.lists(st.tuples(segments, segments), min_size=1, max_size=3))
def test_every_segment_is_in_exactly_one_bead(method, pairs):
    for pair, beads in zip(
        pairs, beads_of(*pairs, method=method, assume_related=True), strict=True
    ):
        check_partition(pair, beads)
        firsts = [bead.source[0] for bead in beads if bead.source]
        assert firsts == sorted(firsts)


@methods
@given(segments, segments, st.randoms(use_true_random=False))
def test_any_anchors_are_obeyed(method, source, target, chance):
    free = [list(range(len(side))) for side in (source, target)]
    anchors = []
    for _ in range(chance.randint(1, 5)):
        sides = []
        for own in free:
            at, size = chance.randint(0, len(own)), chance.choice([0, 1, 1, 1, 2, 8])
            sides.append(tuple(own[at : at + size]))
            del own[at : at + size]
        anchors += [Bead(*sides)] * any(sides)
    [beads] = beads_of((source, target), method=method, anchors=[anchors], assume_related=True)
    check_partition((source, target), beads)
    assert {bead._replace(confidence=1.0) for bead in anchors} <= set(beads)


def test_the_rest_is_aligned_around_a_wrong_anchor():
    source, target, gold = made_up(300, longest=30)
    [beads] = beads_of(
        (source, target), anchors=[[Bead(gold[100][0], gold[200][1])]], dictionary=DICTIONARY
    )
    assert (gold[100][0], gold[200][1], 1.0) in beads
    assert recall(beads, gold) > 0.93


@pytest.mark.parametrize("turned", [False, True])
def test_a_dictionary_aligns_a_text_too_short_to_learn_from(turned):
    pairs = [made_up(12, seed) for seed in range(12)]
    entries = [entry[::-1] if turned else entry for entry in DICTIONARY]
    plain, helped = (
        sum(recall(*beads_of(pair, dictionary=own, assume_related=True), pair[2]) for pair in pairs)
        for own in ((), entries)
    )
    assert helped / 12 > max(0.97, plain / 12 + 0.1)


def test_a_lexicon_is_learnt_across_scripts():
    source, target, gold = made_up(600)
    assert recall(*beads_of((source, target)), gold) > 0.97


def test_documents_in_a_folder_teach_each_other():
    pairs = [made_up(20, seed) for seed in range(30)]
    together = [recall(beads, pair[2]) for beads, pair in zip(beads_of(*pairs), pairs, strict=True)]
    alone = [recall(*beads_of(pair, assume_related=True), pair[2]) for pair in pairs]
    assert sum(together) / 30 > max(0.95, sum(alone) / 30 + 0.05)


def test_a_chapter_on_one_side_alone_is_left_over(example, tmp_path):
    for language, names in (("de", "ferry mill winter"), ("en", "ferry winter")):
        texts = [(example / language / f"{name}.txt").read_text("utf-8") for name in names.split()]
        (tmp_path / language).write_text("\n".join(texts), "utf-8")
    whole = [pair[:2] for pair in fidelign.align(example / "de", example / "en").pairs()]
    found = [pair[:2] for pair in fidelign.align(tmp_path / "de", tmp_path / "en").pairs()]
    assert found == whole[:22] + whole[-22:]


def test_wrong_beads_have_lower_confidence():
    pairs = [made_up(40, seed) for seed in range(8)]
    right, wrong = [], []
    for pair in pairs:
        for bead in beads_of(pair, assume_related=True)[0]:
            (right if bead[:2] in pair[2] else wrong).append(bead.confidence)
    assert sum(right) / len(right) > sum(wrong) / len(wrong) + 0.1


def test_threads_change_nothing():
    pairs = [made_up(2500), made_up(50, seed=1)]
    assert beads_of(*pairs, threads=1) == beads_of(*pairs, threads=3)


def test_lines_are_never_split_and_blank_ones_are_counted(tmp_path):
    (tmp_path / "a").write_text("\nIt is 1 km. We walk.\n\n\nBus 22 is late again today.\n")
    (tmp_path / "b").write_text(
        "Es ist 1 km. Wir gehen.\nBus 22 ist heute wieder zu spät.", "utf-8"
    )
    [alignment] = fidelign.align(tmp_path / "a", tmp_path / "b", lines=True).alignments
    assert [bead[:2] for bead in alignment.beads] == [
        ((0,), ()),
        ((1,), (0,)),
        ((2,), ()),
        ((3,), ()),
        ((4,), (1,)),
    ]
