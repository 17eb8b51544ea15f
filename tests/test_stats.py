import json
import math
import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import html

import fidelign
from fidelign.formats.report import Figure, Section, Table, as_html, as_text
from fidelign.jobs.statistics.census import Census
from fidelign.lexical.corpus import fold
from fidelign.plots.inline import bars, curves
from fidelign.text.tokens import tokenise

PAIRS = [
    ("The mill is old.", "Die Mühle ist alt."),
    ("The mill is old.", "Die Mühle ist alt."),
    ("the mill is OLD!", "die Mühle ist alt!"),
    ("The mill is old.", "Die alte Mühle"),
    ("Yes", "Ja, das ist wirklich so"),
    ("Winter", ""),
]


def pairs_of(text):
    return [each.split(":") for each in text.split(",")]


PEOPLE = pairs_of("we:nous,they:ils,farmers:fermiers,children:enfants,sailors:marins,you:vous")
VERBS = pairs_of("hear:entendent,see:voient,want:veulent,find:trouvent,like:aiment")
THINGS = pairs_of("rain:pluie,music:musique,birds:oiseaux,bells:cloches,house:chambre,wind:vent")


def write(path, rows):
    path.write_text("".join("\t".join(row) + "\n" for row in rows), "utf-8")
    return path


@pytest.fixture
def parliament(tmp_path):
    plain = [
        [" ".join(w) for w in zip(a, b, c, strict=True)]
        for a in PEOPLE
        for b in VERBS
        for c in THINGS
    ]
    rows = (
        plain
        + [["Hear, hear!", "Bravo, bravo !"]] * 60
        + [["we see house", "nous voient chambre"]] * 30
    )
    random.Random(0).shuffle(rows)
    return write(tmp_path / "parliament.tsv", rows)


def test_sizes_duplicates_and_ratios_by_hand(tmp_path):
    found = fidelign.stats(write(tmp_path / "corpus.txt", PAIRS), langs=("en", "de"))
    assert (found.segments, found.duplicates, found.near_duplicates) == (6, 1, 1)
    source, target = found.sides
    assert (source.words, source.vocabulary, source.seen_once, source.characters) == (18, 6, 2, 73)
    assert (source.repeated, target.repeated, source.empty, target.empty) == (2, 1, 0, 1)
    assert source.growth == [(0, 0), (4, 4), (8, 4), (12, 4), (16, 4), (17, 5), (18, 6)]
    assert (found.length_ratios.median, found.length_ratios.extreme) == (18 / 16, 1)
    assert {middle: n for middle, n in found.length_ratios.histogram if n} == {
        0.841: 1,
        1.091: 3,
        8: 1,
    }


@given(st.lists(st.text("abA'’., 今天", max_size=9), max_size=40))
def test_the_census_agrees_with_plain_counting(lines):
    lines = [line.replace("今", " 今天 ").replace("天", "天 ").strip() for line in lines]
    tokens = [t for line in lines for piece in fold(line).split() for t in tokenise(piece)]
    words = Counter(token for token in tokens if any(map(str.isalnum, token)))
    census, filled = Census(([line] for line in lines), 1), list(filter(None, lines))
    assert census.words[0].of([*words, "zebra"]).tolist() == [*words.values(), 0]
    assert census.words[0].growth[-1] == (words.total(), len(words))
    assert (census.count, census.duplicates) == (len(lines), len(filled) - len(set(filled)))


def test_a_large_corpus_is_counted_whole_and_sampled_evenly(monkeypatch):
    monkeypatch.setattr("fidelign.jobs.statistics.census.SAMPLE", 25_000)
    census = Census(([f"w{n % 9000:04}"] for n in range(10_000)), 1)
    assert (census.duplicates, len(census.words[0].counts), len(census.sample)) == (
        1000,
        9000,
        1000,
    )
    thirds = Counter(int(word[1:]) // 3000 for [word] in census.sample)
    assert [thirds[n] for n in range(3)] == pytest.approx([400, 300, 300], abs=50)


def test_a_text_is_compared_with_one_language(cli, tmp_path):
    corpus = write(tmp_path / "lines.en", [["order order in the house"]] * 20)
    (tmp_path / "page.html").write_text("<p>Rain in the garden. Rain in the house.</p>")
    status, out, _ = cli("stats", corpus, "--against", tmp_path / "page.html", "--json")
    found = json.loads(out)
    assert (status, len(found["sides"]), found["noise"], found["duplicates"]) == (0, 1, None, 19)
    text = found["against"]
    assert (text["sentences"], text["words"], text["unknown_words"]) == (2, 8, 3)
    assert text["commonest_unknown"] == {"rain": 2, "garden": 1}
    [over], [under, _] = text["over_represented"], text["under_represented"]
    assert list(over.values()) == [
        "order",
        40,
        0,
        pytest.approx(80 * math.log(108 / 100), abs=0.01),
    ]
    assert list(under.values()) == ["rain", 0, 2, pytest.approx(4 * math.log(108 / 8), abs=0.01)]


def test_hear_as_bravo_is_found_with_no_other_text(parliament):
    [found] = fidelign.stats(parliament).peculiar_translations
    assert (found.word, found.translation, found.otherwise) == ("hear", "bravo", "entendent")
    assert found.share == pytest.approx(120 / 156, abs=0.02)
    assert found.example == ("Hear, hear!", "Bravo, bravo !")


def test_a_text_picks_its_side_and_shows_overused_words(parliament, tmp_path):
    lines = [[f"{a[1]} {b[1]} {c[1]}."] for a in PEOPLE for b in VERBS for c in THINGS[:4]]
    text = write(tmp_path / "text", [[line.capitalize()] for [line] in lines] + [["Une chambre."]])
    found = fidelign.stats(parliament, against=text)
    assert (found.against.side, found.against.commonest_unknown) == (1, {"une": 1})
    assert [(each.word, each.translation) for each in found.peculiar_translations] == [
        ("chambre", "house")
    ]
    jumbled = write(tmp_path / "jumbled", [[" ".join(line[:-1].split()[::-1])] for [line] in lines])
    assert (
        fidelign.stats(parliament, against=jumbled).against.perplexity
        > 5 * found.against.perplexity
    )


def test_noise_and_languages(example, tmp_path):
    pairs = [pair[:2] for pair in fidelign.align(example / "de", example / "en").pairs()]
    copies = [(target, target) for _, target in pairs if len(target) > 60][:10]
    found = fidelign.stats(write(tmp_path / "noisy.tsv", pairs + copies))
    assert [side.language for side in found.sides] == ["de", "en"]
    assert 0.05 < found.sides[0].language_shares["en"] < 0.3
    assert found.noise.reasons["untranslated"] == pytest.approx(10 / found.segments)


def test_the_report_needs_no_other_file(cli, parliament, tmp_path):
    status, out, _ = cli("stats", parliament, "-o", tmp_path / "report.html")
    page = html.parse(tmp_path / "report.html")
    assert (status, len(page.xpath("//svg")), page.xpath("//@src | //@href")) == (0, 2, [])
    assert "270 pairs" in out
    assert "bravo" in page.xpath("//td/text()")


def test_the_user_s_text_stays_text():
    odd = '<b a="1">&amp;\x1b'
    plots = [Figure(odd, bars({odd: 1}, "d")), Figure(odd, curves({odd: [(1, 1)]}, odd, odd))]
    sections = [Section(odd, odd, [Table(odd, [odd], [[odd]], "<"), *plots])]
    assert "<b " not in as_html(odd, sections)
    assert as_text(sections).count(odd[:-1] + "�") == 5


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("corpus.tsv -o report.pdf", 2, "must end in .html or .json"),
        ("corpus.tsv --against page.html -o page.html", 1, "also an input"),
        ("corpus.tsv --against . -o page.html", 1, "also an input"),
        ("corpus.tsv --against missing", 1, "missing does not exist"),
        ("corpus.tsv --against marks", 1, "marks has no words"),
        ("marks", 1, "marks has no words"),
    ],
)
def test_bad_input_gets_one_line(arguments, status, message, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, rows in ("corpus.tsv", PAIRS), ("marks", [["?!"]]), ("page.html", [["<p>Hi"]]):
        write(tmp_path / name, rows)
    result = cli("stats", *arguments.split())
    assert (result[:2], result[2].count("\n")) == ((status, ""), 1)
    assert message in result[2]
