"""Word alignment."""

import json
import random
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from texts import WORDS, word_pairs

import fidelign
from fidelign.lexical.linking import heuristics, paths
from fidelign.lexical.linking.arrays import JUMPS, REACH, Moves, Settings
from fidelign.lexical.linking.training import cut_up, no_links
from fidelign.lexical.ragged import Ragged
from fidelign.text.tokens import tokenise


def save(path, pairs):
    path.write_text("".join(f"{pair[0]}\t{pair[1]}\n" for pair in pairs), "utf-8")
    return path


def f1(result, pairs):
    found, gold = (
        {(n, *link) for n, each in enumerate(own) for link in each[2]} for own in (result, pairs)
    )
    return 2 * len(found & gold) / (len(found) + len(gold))


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    pairs = word_pairs(800)
    return save(tmp_path_factory.mktemp("words") / "c.tsv", pairs), pairs


def one_piece(n, m):
    sides = (Ragged(np.arange(size, dtype=np.int32), np.array([0, size])) for size in (n, m))
    return cut_up(*sides)[0].pieces


@given(st.integers(1, 4), st.integers(1, 4), st.integers(0, 1000))
def test_the_walk_agrees_with_summing_over_every_alignment(n, m, seed):
    def draw(*shape):
        return chance.uniform(0.2, 2, shape).astype(np.float32)

    chance, pieces = np.random.default_rng(seed), one_piece(n, m)
    odds, moves = (
        draw(n, m),
        Moves(draw(JUMPS), draw(5, JUMPS), draw(5, JUMPS), draw(5, JUMPS), draw(m)),
    )

    def step(i, to):
        kind = to - i + REACH  # class -1 is the edge
        return (
            moves.jumps[kind] * moves.leaving[i, kind] * moves.reaching[to if to < n else -1, kind]
        )

    expected, total = np.zeros((n, m)), 0
    for partners in product([None, *range(n)], repeat=m):
        weight, at = 1.0, -1
        for j, i in enumerate(partners):
            if i is None:
                weight *= moves.nulls[j]
            else:
                weight, at = weight * step(at, i) * moves.writing[j, i - at + REACH] * odds[i, j], i
        total += (weight := weight * step(at, n))
        for j, i in enumerate(partners):
            if i is not None:
                expected[i, j] += weight
    classes = (np.arange(4, dtype=np.int32),) * 2
    found = paths.walk(
        odds.ravel(), False, pieces, no_links(pieces), classes, moves, Settings(beam=0.0)
    )
    assert found.reshape(n, m) == pytest.approx(expected / total, abs=1e-5)


def test_growing_adds_neighbours_and_then_links_of_two_free_words():
    def grid(links):
        return np.array([(i, j) in links for i in range(5) for j in range(5)])

    forward, reverse = {(0, 0), (0, 1), (4, 3), (0, 4)}, {(0, 0), (1, 1), (3, 0)}
    grown = heuristics.grow(grid(forward), grid(reverse), one_piece(5, 5))
    assert grown.tolist() == grid({(0, 0), (0, 1), (1, 1), (4, 3)}).tolist()


def test_reordered_words_in_another_script_are_linked(corpus):
    assert f1(fidelign.words(corpus[0], tokenized=True), corpus[1]) > 0.95


def test_each_direction_gives_its_words_one_link_at_most(corpus):
    found = {
        way: [set(each.links) for each in fidelign.words(corpus[0], direction=way, tokenized=True)]
        for way in ("forward", "reverse", "intersection", "union")
    }
    for forward, reverse, both, either in zip(*found.values(), strict=True):
        assert len({j for _, j in forward}) == len(forward)
        assert len({i for i, _ in reverse}) == len(reverse)
        assert (both, either) == (forward & reverse, forward | reverse)
    assert found["forward"] != found["reverse"]


def test_threads_change_nothing(tmp_path):
    path = save(tmp_path / "c.tsv", word_pairs(5000))
    one, three = (fidelign.words(path, tokenized=True, threads=n, seed=5).links for n in (1, 3))
    assert all(map(np.array_equal, one, three))


def test_stems_and_spelling_link_words_that_occur_once(tmp_path):
    chance = random.Random(0)
    pairs = [pair[:2] for pair in word_pairs(300)]
    stems = [WORDS[n] for n in chance.sample(range(20), 3)]
    names = ["Kowalski", "Barcelona", "Mississippi"]
    marks = [chr(0x4E00 + WORDS.index(stem)) for stem in stems]
    pairs += [
        (" ".join(stem + "ing" for stem in stems), " ".join(marks[n] for n in (1, 0, 2))),
        (" ".join(names), "Миссисипи Ковальски Барселона"),
    ]
    *_, inflected, named = fidelign.words(save(tmp_path / "c.tsv", pairs), tokenized=True)
    assert inflected.links == [(0, 1), (1, 0), (2, 2)]
    assert named.links == [(0, 1), (1, 2), (2, 0)]


def test_a_saved_model_links_new_pairs_whatever_stands_beside_them(corpus, tmp_path):
    fidelign.words(corpus[0], tokenized=True, save_model=tmp_path / "model")
    new = word_pairs(6, seed=9)
    together = fidelign.words(
        save(tmp_path / "new.tsv", new), tokenized=True, model=tmp_path / "model"
    )
    alone = fidelign.words(
        save(tmp_path / "one.tsv", new[-1:]), tokenized=True, model=tmp_path / "model"
    )
    assert f1(together, new) > 0.9 > f1(fidelign.words(tmp_path / "new.tsv", tokenized=True), new)
    assert alone[0] == together[-1]
    (tmp_path / "model").write_bytes((tmp_path / "model").read_bytes()[:-9])
    with pytest.raises(fidelign.InputError, match="not a whole word model"):
        fidelign.words(tmp_path / "new.tsv", model=tmp_path / "model")


def test_line_n_answers_pair_n(corpus, tmp_path, cli):
    long = [" ".join(pair[side] for pair in corpus[1][:150]) for side in (0, 1)]
    pairs = [("", ""), *corpus[1][:300], ("alone", ""), long, ("x " * 5000, "y"), corpus[1][0]]
    for side, name in enumerate("ab"):
        (tmp_path / name).write_text("".join(f"{pair[side]}\n" for pair in pairs), "utf-8")
    lines = cli("words", tmp_path / "a", tmp_path / "b", "--tokenized")[1].split("\n")[:-1]
    assert len(lines) == len(pairs)
    assert lines[0] == lines[301] == ""
    assert lines[1] == lines[-1] == " ".join(f"{i}-{j}" for i, j in sorted(corpus[1][0][2]))
    assert max(int(link.split("-")[0]) for link in lines[302].split()) > 0.95 * len(long[0].split())
    (tmp_path / "b").write_text("one\n")
    status, _, err = cli("words", tmp_path / "a", tmp_path / "b")
    assert (status, "305 lines" in err, "has 1," in err) == (1, True, True)


def test_raw_text_is_tokenised_and_drawn(tmp_path, cli):
    path = save(
        tmp_path / "c.tsv", [("Debian's $5 weather.", "Debian的天气。"), ("I eat rice", "ฉันกินข้าว")]
    )
    out = cli("words", path, "--json", "--plot", tmp_path / "links.svg", "--plot-line", 2)[1]
    first, second = map(json.loads, out.splitlines())
    assert first["source"] == ["Debian", "'s", "$", "5", "weather", "."]
    assert (first["target"], second["target"]) == (
        ["Debian", "的", "天气", "。"],
        ["ฉัน", "กิน", "ข้าว"],
    )
    assert [0, 0] in first["links"]
    assert "rice" in (tmp_path / "links.svg").read_text("utf-8")


@given(st.text("aé'’s-.,1 \u00a0/क़ि天!", max_size=20))
def test_tokenising_loses_only_white_space(text):
    assert "".join(tokenise(text)) == "".join(text.split())


def test_evaluate_gives_the_aer_that_nltk_gives(tmp_path):
    from nltk.translate import Alignment, alignment_error_rate

    (tmp_path / "gold").write_text("0-0 1?1 2-2\n\n0-1 1p0\n")
    (tmp_path / "found").write_text("0-0 1-1 2-1\n5-5\n\n")
    sure = Alignment([(0, 0), (2, 2), (20, 21)])
    expected = alignment_error_rate(
        sure, Alignment([(0, 0), (1, 1), (2, 1), (15, 15)]), Alignment(sure | {(1, 1), (21, 20)})
    )
    assert fidelign.evaluate(tmp_path / "found", tmp_path / "gold").aer == pytest.approx(expected)


def test_a_model_of_format_1_still_opens(tmp_path):
    new = word_pairs(5, seed=3, words=12)
    result = fidelign.words(
        save(tmp_path / "c.tsv", new),
        tokenized=True,
        model=Path(__file__).parent / "stored/words-1.safetensors",
    )
    assert f1(result, new) > 0.9
