"""The classic ways to match words, against their textbook examples and slow, obvious twins."""

import math
import random
from collections import Counter, defaultdict
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fidelign
from fidelign.formats.stoplist import read_stoplist
from fidelign.lexical.classic.confirm import confirmed_links
from fidelign.lexical.classic.kernels import warp
from fidelign.lexical.classic.methods import link_by
from fidelign.lexical.classic.pairs import cooccur, links_at
from fidelign.lexical.classic.position import align_by_position
from fidelign.lexical.corpus import number_pairs
from fidelign.lexical.roles import find_roles
from fidelign.options.words import LinkOptions

METHODS = ["mutual-information", "position", "distances"]
SPANISH = [
    ("Start the operating system", "Comenzar el sistema operativo"),
    ("Launch the program via the keyboard", "Empezar el programa mediante el teclado"),
]
sentences = st.lists(st.sampled_from("abcde"), max_size=6).map(" ".join)
corpora = st.lists(st.tuples(sentences, sentences), min_size=1, max_size=8)


def write(path, pairs):
    path.write_text("".join(f"{source}\t{target}\n" for source, target in pairs), "utf-8")
    return path


def linked_words(pairs, method, stoplist=None):
    source, target = number_pairs(pairs, True)
    links = link_by(source, target, LinkOptions(method=method), stoplist)
    return [
        {(source.tokens(n)[i].lower(), target.tokens(n)[j].lower()) for i, j in links.of(n)}
        for n in range(len(pairs))
    ]


def store_corpus():
    """Of 100 pairs, 30 have store, 20 speichern, and 19 both. Laden is in 25, 15 with store."""
    return [
        (
            "store it" if n < 30 else "leave it",
            "es" + " speichern" * (11 <= n < 31) + " Laden" * (11 <= n < 26 or n >= 90),
        )
        for n in range(100)
    ]


def test_mutual_information_of_store_and_speichern(tmp_path, cli):
    corpus = write(tmp_path / "corpus.tsv", store_corpus())
    status, out, _ = cli("lexicon", corpus, "--method", "mutual-information", "--threshold", 0.5)
    [row] = [line.split("\t") for line in out.splitlines() if line.startswith("store\t")]
    assert status == 0
    assert (row[1], round(float(row[2]), 2), row[3]) == ("speichern", 1.66, "19")  # Laden lost
    status, _, err = cli("lexicon", corpus, "--method", "mutual-information", "--threshold", 1.7)
    assert (status, "no terms" in err) == (1, True)


@given(corpora)
def test_cooccurrence_is_as_sets_count_it(pairs):
    source, target = number_pairs(pairs, True)
    expected = Counter(both for s, t in pairs for both in product({*s.split()}, {*t.split()}))
    counted = cooccur(source, target, 0.0)
    rows = zip(*counted.pairs, strict=True)
    assert {(source.words[s], target.words[t]): n for s, t, _, n in rows} == expected
    assert counted.total == sum(bool(s and t) for s, t in pairs)


def test_position_on_two_sentences_is_half_right_and_more_text_mends_it():
    first, second = linked_words(SPANISH, "position")
    assert {("start", "comenzar"), ("operating", "sistema")} <= first
    assert second == {("launch", "empezar"), ("program", "programa"), ("keyboard", "teclado")}
    more = [
        ("Launch the system", "Empezar el sistema"),
        ("The system", "El sistema"),
        ("It is operating", "Está operativo"),
    ] * 3
    assert linked_words(SPANISH + more, "position")[0] == {
        ("start", "comenzar"),
        ("operating", "operativo"),
        ("system", "sistema"),
    }


def test_a_stoplist_replaces_the_built_in_one():
    second = linked_words(SPANISH, "position", {"Keyboard", "teclado"})[1]
    assert ("the", "el") in second
    assert not {"keyboard", "teclado"} & {word for pair in second for word in pair}


def test_position_learns_what_plain_expectation_maximisation_does():
    chance = random.Random(1)
    words = [f"word{n}" for n in range(12)]
    pairs = [[chance.choices(words, k=chance.randint(1, 50)) for _ in "st"] for _ in range(8)]
    t, o = defaultdict(lambda: 1.0), (prior := {k: 30 / (1 + abs(k)) for k in range(-20, 21)})
    for _ in range(8):
        counts, moves, totals = Counter(), Counter(prior), Counter()
        for source, target in pairs:
            for j, word in enumerate(target):
                cells = [
                    (s, k, t[s, word] * o[k])
                    for i, s in enumerate(source)
                    if (k := j - int((i + 0.5) / len(source) * len(target))) in o
                ]
                for s, k, p in cells:
                    share = p / sum(cell[2] for cell in cells)
                    counts[s, word] += share
                    moves[k] += share
                    totals[s] += share
        t = {pair: count / totals[pair[0]] for pair, count in counts.items()}
        o = {k: count / moves.total() for k, count in moves.items()}
    source, target = number_pairs([list(map(" ".join, pair)) for pair in pairs], True)
    found = align_by_position(source, target, ())[0]
    rows = zip(*found, strict=True)
    assert {(source.words[s], target.words[w]): p for s, w, p, _ in rows} == pytest.approx(t)


def test_warping_passes_over_an_extra_occurrence_and_a_shift():
    own = np.array([100.0, 900, 1150, 3000, 3400, 5200, 7000, 7300])
    evidence, path = warp(own, np.sort(np.append(own + 700, 4900)), 10_000, 2000, 0.02)
    assert path.tolist() == [[i, i + (i > 4)] for i in range(8)]
    assert warp(own, np.linspace(0, 9000, 8), 10_000, 2000, 0.02)[0] < evidence / 3


def test_distances_match_running_texts_of_which_one_lacks_a_quarter(tmp_path):
    chance = random.Random(0)
    names = ["".join(letters) for letters in product("bdfgklmp", "aeiou", "nrstvz", "ak")]
    english = chance.choices(names, [1 / (n + 10) for n in range(len(names))], k=12_000)
    foreign = []
    for at in range(0, len(english), 4):  # words move a little, and some are lost or added
        if not 4000 <= at < 7000:
            group = [word[::-1] + "x" for word in english[at : at + 4] if chance.random() > 0.05]
            foreign += chance.sample(group, len(group)) + ["ux"] * chance.randint(0, 2)
    (tmp_path / "a.txt").write_text(" ".join(english))
    (tmp_path / "b.html").write_text(f"<html><p>{' '.join(foreign)}</p></html>")
    glossary = fidelign.lexicon(
        [tmp_path / "a.txt", tmp_path / "b.html"], method="distances", top=1
    )
    right = [entry for entry in glossary if entry.target == entry.source[::-1] + "x"]
    assert len(right) > max(0.9 * len(glossary), 0.8 * len(names))
    for entry in right:
        assert entry.source in entry.source_example
        assert entry.target in entry.target_example
        assert len(entry.source_example) < 250


def test_a_third_corpus_removes_only_what_it_contradicts():
    source, target = number_pairs([("start system gadget", "sistema comenzar chisme")], True)
    links = links_at(np.array([0, 0, 1, 2]), np.array([0, 1, 0, 2]), source, target)
    third = number_pairs([("start now", "comenzar ya"), ("a system", "un sistema")] * 3, True)
    assert confirmed_links(links, source, target, third).of(0) == [(0, 1), (1, 0), (2, 2)]


def test_lexicon_confirms_a_classic_method(tmp_path):
    corpus = write(tmp_path / "corpus.tsv", SPANISH)
    third = [("The system", "El sistema"), ("Operating mode", "Modo operativo")] * 3
    found = fidelign.lexicon(corpus, method="position", confirm=write(tmp_path / "3.tsv", third))
    assert {entry.source.lower() for entry in found} == {"start", "launch", "program", "keyboard"}


@pytest.mark.parametrize("method", METHODS)
@given(pairs=corpora)
def test_links_stay_inside_their_pair(method, pairs):
    source, target = number_pairs(pairs, True)
    links = link_by(source, target, LinkOptions(method=method, threshold=-math.e), None)
    assert len(links.starts) == len(pairs) + 1
    for n, (one, other) in enumerate(pairs):
        assert links.of(n) == sorted(links.of(n))
        assert set(links.of(n)) <= set(product(range(len(one.split())), range(len(other.split()))))


def test_function_words_are_found_without_accents():
    text = number_pairs([("il a ete tres content de la machine", "")], True)[0]
    roles = find_roles(text)
    assert roles.language == "fr"
    assert np.array(text.words)[~roles.function].tolist() == ["content", "machine"]


def test_stoplists(tmp_path):
    path = tmp_path / "stop.txt"
    path.write_bytes("# articles\r\nthe\r\nà | Snowball's remark\r\nel, la\r\n".encode("utf-8-sig"))
    assert read_stoplist(path) == {"the", "à", "el", "la"}
    path.write_text("# nothing\n")
    with pytest.raises(fidelign.InputError, match="lists no words"):
        read_stoplist(path)
