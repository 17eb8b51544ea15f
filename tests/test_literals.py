"""Numbers, addresses and unseen characters, and the pieces that spell the rest."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fidelign.neural.literals import Masker, tidy
from fidelign.neural.vocabulary import END, SLOTS, Subwords, Words

MASKER = Masker.learn(["abcdefghijklmnopqrstuvwxyz ()-:'" * 5 + "年在"])
A, B = SLOTS[:2]


@pytest.mark.parametrize(
    ("text", "literals"),
    [
        ("at 10:30 on 2024-01-05, 1.234,50 of them.", ["10:30", "2024-01-05", "1.234,50"]),
        ("see https://a.org/x_(y)?q=1. or (www.b.de/c)", ["https://a.org/x_(y)?q=1", "www.b.de/c"]),
        ("write to a.b+c@mail.example.", ["a.b+c@mail.example"]),
        ("a dog 😀 in новый свет now", ["😀", "новый свет"]),
        ("在1984年", ["1984"]),
        ("it’s plain", []),
    ],
)
def test_what_is_copied(text, literals):
    assert MASKER.mask(text).literals == literals


@pytest.mark.parametrize(
    ("translation", "restored"),
    [
        (f"{B} y {A} x.", "34 y 12 x."),
        (f"{A} x y.", "12 x y 34."),
        (f"{A} x {B} {A}.", "12 x 34."),
        (f"{A}{B}", "12 34"),
    ],
)
def test_each_literal_comes_back_once(translation, restored):
    assert MASKER.mask("12 a b 34.").restore(translation) == restored


texts = st.text(f"ab 12.,é☃漢▁{A}", max_size=20).map(tidy)


@given(texts, st.text(f"xy .{SLOTS}", max_size=8))
def test_no_literal_is_lost_whatever_the_network_writes(text, translation):
    masked = MASKER.mask(text)
    assert all(literal in masked.restore(translation) for literal in masked.literals)
    assert masked.origins()[-1] == len(text)


@pytest.fixture(scope="module")
def subwords():
    return Subwords.learn(["the ferry", "the mill"], 50)


def test_subwords_spell_any_text_unchanged(subwords):
    for text in ("the ferry", "x² … ﬁ，漢字 ☃", "<s> </s> <unk> <pad>"):
        [pieces] = subwords.encode([text])
        assert subwords.decode(pieces) == text
        assert pieces.index(END) == len(pieces) - 1


@given(texts)
def test_each_piece_knows_where_it_ends(subwords, text):
    for vocabulary in (subwords, Words.learn(["ab a"], 5)):
        ends = vocabulary.ends(text)
        assert len(ends) == len(vocabulary.encode([text])[0]) - 1
        assert ends == sorted(ends)
