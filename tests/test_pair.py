"""Finding which documents translate which."""

import io
import random
import shutil
import sys

import numpy as np
import pytest
from texts import made_up
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

import fidelign
from fidelign.pairing.content import find_alike
from fidelign.pairing.names import pair_by_name
from fidelign.pairing.outline import alike_in_outline, outline
from fidelign.pairing.sketch import Bag, Sketch
from fidelign.pairing.trial import Trial
from fidelign.pairing.verdict import UNLIKE, confidence

NAMES = ("ferry", "mill", "winter")
PORTUGUESE = (
    "O velho moinho fica junto ao rio, onde a estrada atravessa a ponte de pedra.\n\n"
    "Durante muitos anos os agricultores trouxeram para cá o trigo das suas colheitas."
)


@pytest.fixture
def texts(example):
    return {
        (name, language): (example / language / f"{name}.txt").read_text("utf-8")
        for name in NAMES
        for language in ("de", "en")
    }


def save(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder


def page(text, head=""):
    title, *rest = text.split("\n\n")
    return f"<html>{head}<h1>{title}</h1>" + "".join(f"<p>{each}</p>" for each in rest)


def found(result, folder):
    def short(name):
        return name.removeprefix(f"{folder}/")

    pairs = {(short(each.source), short(each.target)) for each in result.pairs}
    return pairs, {short(each.name): each.status for each in result.leftovers}


@pytest.mark.parametrize(
    ("sources", "targets", "expected"),
    [
        ("a.txt b.txt", "b.txt c.txt", "b.txt>b.txt"),
        ("A.TXT", "a.txt", "A.TXT>a.txt"),
        ("1.2.src 1.3.src", "1.3.tgt 1.2.tgt", "1.2.src>1.2.tgt 1.3.src>1.3.tgt"),
        ("x_de.txt y.de-CH.txt", "x_fr.txt y.txt", "x_de.txt>x_fr.txt y.de-CH.txt>y.txt"),
        ("p/a.txt q/a.txt", "q/a.txt", "q/a.txt>q/a.txt"),
        ("a.en.pdf a.en.html", "a.fr.html a.fr.pdf", "a.en.pdf>a.fr.pdf a.en.html>a.fr.html"),
        ("plan_English_v2.docx", "Plan_Deutsch_v2.pdf", "plan_English_v2.docx>Plan_Deutsch_v2.pdf"),
        ("i.html.en", "i.html.pt-br", "i.html.en>i.html.pt-br"),
        (
            "http://x.test/",
            "http://x.test/fr/index.html",
            "http://x.test/>http://x.test/fr/index.html",
        ),
        (
            "//x.test/a?id=1",
            "//x.test/a?id=1&lang=fr //x.test/a?id=2",
            "//x.test/a?id=1>//x.test/a?id=1&lang=fr",
        ),
        ("a.md a.txt", "a.rst", ""),
        ("part-one.txt", "part-two.txt", ""),
    ],
)
def test_names(sources, targets, expected):
    sides = [dict(enumerate(names.split())) for names in (sources, targets)]
    pairs = {f"{sides[0][s]}>{sides[1][t]}" for s, t in pair_by_name(*sides)}
    assert pairs == set(expected.split())


def test_a_mixed_folder_s_odd_files_are_listed(tmp_path, texts):
    files = {f"{language}/{name}.txt": text for (name, language), text in texts.items()}
    files["de/winter.txt"] = texts["winter", "en"]
    files["en/mill.txt"] = PORTUGUESE
    files["en/ferry copy.txt"] = texts["ferry", "en"].replace("\n\n", "\n\n\n")
    files |= {"pt/x.txt": PORTUGUESE + " Sim.", "en/broken.pdf": "%PDF-1.4", "en/a.png": ""}
    result = fidelign.pair(save(tmp_path, files), langs=("en", "de"))
    assert found(result, tmp_path) == (
        {("en/ferry.txt", "de/ferry.txt")},
        {
            "de/winter.txt": "untranslated",
            "en/winter.txt": "unpaired",
            "en/mill.txt": "wrong language",
            "de/mill.txt": "unpaired",
            "en/ferry copy.txt": "duplicate",
            "pt/x.txt": "other language",
            "en/broken.pdf": "unreadable",
        },
    )
    assert result.pairs[0].confidence > 0.95
    assert result.pairs[0].reason.startswith("the names match")


def test_content_overrules_names_that_mislead(tmp_path, texts):
    for number, name in enumerate(NAMES):
        save(
            tmp_path,
            {
                f"a/{number}.txt": texts[name, "de"],
                f"b/{(number + 1) % 3}.html": page(texts[name, "en"]),
            },
        )
    result = fidelign.pair(tmp_path / "a", tmp_path / "b")
    assert result.languages == ("de", "en")
    assert found(result, tmp_path) == (
        {(f"a/{n}.txt", f"b/{(n + 1) % 3}.html") for n in range(3)},
        {},
    )
    assert len(list(fidelign.align(tmp_path / "a", tmp_path / "b").pairs())) == 66


def test_content_alone_pairs_across_scripts_and_leaves_orphans(tmp_path):
    for number in range(30):
        source, target, gold = made_up(40, number, longest=30)
        sides = [
            "\n\n".join(" ".join(own[n] for n in bead[side]) for bead in gold)
            for side, own in enumerate((source, target))
        ]
        save(tmp_path, {f"a/{number}x.txt": sides[0]} if number >= 4 else {})
        save(tmp_path, {f"b/y{number * 7 % 30}.txt": sides[1]} if number < 26 else {})
    pairs, _ = found(fidelign.pair(tmp_path / "a", tmp_path / "b", langs=("qaa", "zh")), tmp_path)
    assert pairs == {(f"a/{n}x.txt", f"b/y{n * 7 % 30}.txt") for n in range(4, 26)}


def test_a_link_is_believed_only_if_the_pages_align(tmp_path, texts):
    """The slides' trap: English literature is not the English version."""
    files = {
        "faehre.html": page(texts["ferry", "de"], '<a href="boat.html">English version</a>'),
        "boat.html": page(texts["ferry", "en"]),
        "muehle.html": page(
            texts["mill", "de"],
            '<a href="cold.html">English literature</a> <a href="cold.html">English</a>',
        ),
        "cold.html": page(
            texts["winter", "en"], '<link rel=alternate hreflang=de href="muehle.html">'
        ),
    }
    result = fidelign.pair(save(tmp_path, files), langs=("de", "en"))
    assert found(result, tmp_path)[0] == {("faehre.html", "boat.html")}
    assert "offers the other" in result.pairs[0].reason


def test_structure_is_held_to_a_threshold(tmp_path, texts):
    files = {
        "a.de.html": page(texts["mill", "de"]),
        "a.en.html": page(texts["mill", "en"]).replace("p>", "li>", 4),
    }
    assert "of the structure is the same" in fidelign.pair(save(tmp_path, files)).pairs[0].reason
    strict = fidelign.pair(tmp_path, min_structure=0.9)
    assert not strict.pairs
    assert "of its structure" in strict.leftovers[0].reason


def test_variants_of_one_language_go_by_their_marks(tmp_path, texts):
    text = texts["mill", "en"]
    files = {
        "a.en-US.txt": text.replace("metres", "meters"),
        "a.en-GB.txt": text,
        "a.en-AU.txt": text + "Hi.",
    }
    result = fidelign.pair(save(tmp_path, files), langs=("EN-us", "en-gb"))
    assert found(result, tmp_path) == (
        {("a.en-US.txt", "a.en-GB.txt")},
        {"a.en-AU.txt": "other language"},
    )


def test_a_web_archive(tmp_path, texts, cli):
    pages = {
        "/boat": page(texts["ferry", "en"], '<link rel=alternate hreflang=de href="/faehre">'),
        "/faehre": page(texts["ferry", "de"]),
        "/en/mill/": page(texts["mill", "en"]),
        "/de/mill/": page(texts["mill", "de"]),
    }
    with (tmp_path / "site.warc.gz").open("wb") as file:
        writer = WARCWriter(file)
        for path, text in pages.items():
            headers = StatusAndHeaders(
                "200 OK", [("Content-Type", "text/html; charset=cp1252")], "HTTP/1.1"
            )
            body = io.BytesIO(text.encode("cp1252"))
            writer.write_record(
                writer.create_warc_record(
                    f"http://x.test{path}", "response", body, http_headers=headers
                )
            )
    status, out, _ = cli("pair", tmp_path / "site.warc.gz", "--langs", "en", "de")
    rows = [line.split("\t") for line in out.splitlines()]
    assert status == 0
    assert [row[:2] for row in rows] == [
        ["http://x.test/boat", "http://x.test/faehre"],
        ["http://x.test/en/mill/", "http://x.test/de/mill/"],
    ]
    assert "link to each other" in rows[0][3]
    assert "Die Fähre" in cli("align", tmp_path / "site.warc.gz", "--langs", "en", "de")[1]


def test_a_half_translated_page_is_paired_and_its_copies_are_not(tmp_path, example, texts):
    shutil.copytree(example / "en", tmp_path / "en")
    shutil.copytree(example / "de", tmp_path / "de")
    german, english = (texts["mill", language].split("\n\n") for language in ("de", "en"))
    near_copy = english[-1].replace(" the ", " der ", 1)
    save(tmp_path, {"de/mill.txt": "\n\n".join([*german[:2], *english[2:-1], near_copy])})
    result = fidelign.align(tmp_path / "en", tmp_path / "de")
    assert len(result.documents) == 3
    assert not [pair for pair in result.pairs() if " the " in pair.target]


def test_the_index_finds_what_comparing_all_pairs_finds():
    chance = random.Random(0)

    def bag(keys):
        return Bag(np.array(sorted(keys)), np.ones(len(keys), np.int64))

    sources = [set(chance.sample(range(3000), 60)) for _ in range(300)]
    targets = [
        set(chance.sample(sorted(own), 20)) | set(chance.sample(range(3000), 40)) for own in sources
    ]
    alike = find_alike(
        *([Sketch(bag(own), bag([0]), None) for own in side] for side in (sources, targets)), None
    )
    best = {(s, max(range(300), key=lambda t: len(sources[s] & targets[t]))) for s in range(300)}
    assert {pair for pair, own in alike.items() if own.lead > 0} == best


def test_a_site_s_template_does_not_vouch_for_swapped_pages(tmp_path, texts):
    template = {
        "en": "We are a small family firm from the north and have been telling stories since 1952. "
        "Write to us at any time and we will answer within 3 days.",
        "de": "Wir sind ein kleiner Familienbetrieb aus dem Norden und erzählen seit 1952 "
        "Geschichten. Schreiben Sie uns jederzeit, und wir antworten innerhalb von 3 Tagen.",
    }
    swapped = {"en/mill1": "en/ferry1", "en/ferry1": "en/mill1"}
    for (name, language), text in texts.items():
        for number in (1, 2, 3):
            stem = f"{language}/{name}{number}"
            parts = "ACME", text.split("\n\n")[number], template[language], "Tel. 0123 456"
            save(tmp_path, {f"{swapped.get(stem, stem)}.html": page("\n\n".join(parts))})
    stems = [f"{name}{number}" for name in NAMES for number in (1, 2, 3)]
    assert found(fidelign.pair(tmp_path), tmp_path)[0] == {
        (f"de/{each}.html", swapped.get(f"en/{each}", f"en/{each}") + ".html") for each in stems
    }


def test_a_name_is_not_believed_when_content_prefers_others_and_little_aligns():
    half, whole = Trial(1, (0.4, 0.5), 10, 0.2, 6), Trial(1, (1, 1), 10, 0.5, 1)
    assert confidence(half, ["name"], None) > 0.5 > confidence(half, ["name"], UNLIKE)
    assert confidence(whole, ["name"], UNLIKE) > 0.5


def test_names_give_the_languages_of_very_short_documents(tmp_path):
    result = fidelign.pair(save(tmp_path, {"de/a.txt": "Guten Tag!", "en/a.txt": "Good day!"}))
    assert (result.languages, len(result.pairs)) == (("de", "en"), 1)


def test_languages_by_three_letters_and_in_the_wrong_order(example):
    assert len(fidelign.pair(example, langs=("eng", "deu")).pairs) >= 3
    with pytest.raises(fidelign.InputError, match="give --langs de en"):
        fidelign.pair(example / "de", example / "en", langs=("en", "de"))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_is_not_utf_8_can_be_written(tmp_path, texts, cli):
    save(tmp_path, {f"{each}/caf\udce9.txt": texts["mill", each] for each in ("de", "en")})
    assert "caf\\xe9.txt\t" in cli("pair", tmp_path)[1]
    assert cli("align", tmp_path, "-o", tmp_path / "out.csv")[0] == 0
    assert "caf\\xe9.txt" in (tmp_path / "out.csv").read_text("utf-8")


def test_outputs_inside_the_folder_allow_a_second_run(tmp_path, texts, cli):
    save(tmp_path, {f"{each}.txt": texts["mill", each] for each in ("de", "en")})
    command = "pair", tmp_path, "-o", tmp_path / "pairs.tsv", "--leftovers"
    first = cli(*command, tmp_path / "left.tsv")
    assert first[0] == 0
    assert cli(*command, tmp_path / "left.tsv") == first
    assert "both the pairs and the leftovers" in cli(*command, tmp_path / "pairs.tsv")[2]
    assert "also an input" in cli(*command, tmp_path / "de.txt")[2]


def test_outlines_find_translations_that_share_nothing_but_their_stops():
    texts = [made_up(30, seed, longest=30)[:2] for seed in range(200)]
    sides = (np.array([outline(["".join(each[side])]) for each in texts]) for side in (0, 1))
    assert (
        sum(source == target for source, target in alike_in_outline(*sides)[:50]) >= 25
    )  # by chance, none
