"""Alignment as users call it."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fidelign
from fidelign import Document
from fidelign.sentences.hybrid import align_documents


def made_up(beads, seed=0):
    """A text in Latin letters and its translation into ideographs, with their true beads.

    The two share no character, and the lengths are noisy, so only a learnt lexicon can align them
    well.
    """
    chance = random.Random(seed)
    spelling = random.Random(0)
    words = ["".join(spelling.sample("bdfghlmnprstaeou", 5)) for _ in range(400)]
    weights = [1 / (rank + 10) for rank in range(400)]
    source, target, gold = [], [], []
    for _ in range(beads):
        a, b = chance.choice([(1, 1)] * 5 + [(1, 2), (2, 1)])
        meaning = chance.choices(range(400), weights, k=chance.randint(6, 9) * (a + b) // 2)
        gold.append(
            (tuple(range(len(source), len(source) + a)), tuple(range(len(target), len(target) + b)))
        )
        source += [" ".join(words[n] for n in meaning[k::a]).capitalize() + "." for k in range(a)]
        free = [*meaning, *chance.choices(range(400), k=chance.randint(0, 8))]
        target += ["".join(chr(0x4E00 + n) for n in free[k::b]) + "。" for k in range(b)]
    return source, target, gold


def beads_of(*pairs, threads=1):
    documents = [(Document("s", pair[0]), Document("t", pair[1])) for pair in pairs]
    return [alignment.beads for alignment in align_documents(documents, threads)]


def recall(beads, gold):
    return len({bead[:2] for bead in beads} & set(gold)) / len(gold)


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


@settings(max_examples=80)
@given(st.lists(st.tuples(segments, segments), min_size=1, max_size=3))
def test_every_segment_is_in_exactly_one_bead(pairs):
    for pair, beads in zip(pairs, beads_of(*pairs), strict=True):
        for side in (0, 1):
            assert [n for bead in beads for n in bead[side]] == list(range(len(pair[side])))
        assert all((bead.source or bead.target) and 0 <= bead.confidence <= 1 for bead in beads)


def test_a_lexicon_is_learnt_across_scripts():
    source, target, gold = made_up(600)
    assert recall(*beads_of((source, target)), gold) > 0.97


def test_documents_in_a_folder_teach_each_other():
    pairs = [made_up(20, seed) for seed in range(30)]
    together = [recall(beads, pair[2]) for beads, pair in zip(beads_of(*pairs), pairs, strict=True)]
    alone = [recall(*beads_of(pair), pair[2]) for pair in pairs]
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
        for bead in beads_of(pair)[0]:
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


@pytest.mark.parametrize(
    ("sources", "targets", "expected"),
    [
        ("a.txt b.txt", "b.txt c.txt", "b.txt=b.txt"),
        ("A.TXT .hidden", "a.txt .hidden", "A.TXT=a.txt"),
        ("1.2.src 1.3.src", "1.3.tgt 1.2.tgt", "1.2.src=1.2.tgt 1.3.src=1.3.tgt"),
        ("x_de.txt y.de-CH.txt", "x_fr.txt y.txt", "x_de.txt=x_fr.txt y.de-CH.txt=y.txt"),
        ("p/a.txt q/a.txt", "q/a.txt", "q/a.txt=q/a.txt"),
        ("a.md a.txt", "a.rst", ""),
        ("part-one.txt", "part-two.txt", ""),
    ],
)
def test_files_are_paired_by_name(tmp_path, sources, targets, expected):
    from fidelign.pairing.names import pair_by_name

    for folder, names in (("s", sources), ("t", targets)):
        for name in names.split():
            (tmp_path / folder / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / folder / name).touch()
    pairs = pair_by_name(tmp_path / "s", tmp_path / "t").pairs
    names = (pair.split("=") for pair in expected.split())
    assert pairs == [(tmp_path / "s" / source, tmp_path / "t" / target) for source, target in names]
