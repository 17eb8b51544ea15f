"""Memory, glossary and engine together, on a made-up language pair whose rules give the answers."""

import json
import random

import polib
import pytest
from lxml import html

import fidelign
from fidelign import Memory, Translator
from fidelign.core.corpus import Corpus, SentencePair
from fidelign.formats.project import Layout, write_description
from fidelign.jobs.engine_choice import choose_engine
from fidelign.options.neural import TrainOptions
from fidelign.options.runtime import RuntimeOptions

NOUNS = {"miller": "meunier", "boat": "bateau", "bridge": "pont", "horse": "cheval"}
NOUNS |= {"village": "hameau", "baker": "boulanger", "wagon": "chariot", "river": "fleuve"}
ADJECTIVES = {"green": "vert", "heavy": "lourd", "quiet": "calme", "wet": "mouillé"}
VERBS = {"sees": "voit", "follows": "suit", "pulls": "tire", "leaves": "quitte"}
# The memory's translator words these in a way that no engine here would.
OWN = [
    (
        "At dawn the miller follows the green boat slowly.",
        "Dès l'aube, le meunier suit le bateau vert sans hâte.",
    ),
    ("The wagon carries 12 sacks.", "Le chariot porte 12 sacs."),
]


def sentence(chance):
    a, b = chance.sample(list(NOUNS), 2)
    adjective, verb = chance.choice([*ADJECTIVES, ""]), chance.choice(list(VERBS))
    source = f"The {a} {verb} the {adjective} {b}."
    target = f"Le {NOUNS[a]} {VERBS[verb]} le {NOUNS[b]} {ADJECTIVES.get(adjective, '')}"
    return " ".join(source.split()), target.strip() + "."


def write(path, pairs):
    path.write_text("".join(f"{source}\t{target}\n" for source, target in pairs), "utf-8")
    return path


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A model, a memory of two units, and one of those and the model's corpus."""
    folder, chance = tmp_path_factory.mktemp("hybrid"), random.Random(0)
    pairs = list(dict.fromkeys(sentence(chance) for _ in range(1200)))
    fidelign.train(write(folder / "a.tsv", pairs), folder / "model", langs=("en", "fr"))
    for name, own in ("small", OWN), ("large", OWN + pairs):
        with Memory(folder / name) as memory:
            memory.add(write(folder / "b.tsv", own), langs=("en", "fr"))
    return folder


def test_a_small_corpus_gets_the_phrase_engine_and_the_reason(cli, folder, tmp_path):
    said = cli("train", folder / "a.tsv", "-o", tmp_path / "m", "--minutes", 0.05)[2]
    assert "engine: phrase, since" in said
    assert json.loads((tmp_path / "m/model.json").read_text("utf-8"))["engine"] == "phrase"


@pytest.mark.parametrize(
    ("pairs", "minutes", "engine"),
    [(9000, 60, "phrase"), (12_000, 2, "phrase"), (12_000, None, "neural")],
)
def test_the_engine_suits_the_corpus_and_the_budget(tmp_path, pairs, minutes, engine):
    corpus = Corpus.of_pairs([SentencePair(*OWN[0])] * pairs)
    runtime = RuntimeOptions(device="cpu", threads=2)
    chosen, _, corpus = choose_engine(corpus, tmp_path, TrainOptions(minutes=minutes), runtime)
    assert (chosen, len(list(corpus.pairs))) == (engine, pairs)


@pytest.mark.parametrize("memory", ["small", "large"])
@pytest.mark.parametrize(
    ("source", "target", "origin"),
    [
        (*OWN[0], "memory"),
        ("The wagon carries 30 sacks.", "Le chariot porte 30 sacs.", "repaired"),
        (
            "At dawn the baker follows the green boat slowly.",
            "Dès l'aube, le boulanger suit le bateau vert sans hâte.",
            "repaired",
        ),
        (
            "At dawn the miller pulls the heavy boat slowly.",
            "Dès l'aube, le meunier tire le bateau lourd sans hâte.",
            "repaired",
        ),
        (
            "At dawn the miller follows the boat slowly.",
            "Dès l'aube, le meunier suit le bateau sans hâte.",
            "repaired",
        ),
        ("1984", "1984", "copied"),
    ],
)
def test_each_segment_says_where_it_came_from(folder, memory, source, target, origin):
    (found,) = Translator(folder / "model", memory=folder / memory).stream([source])
    assert (found.text, found.weakest.origin) == (target, origin)
    assert (found.weakest.confidence < 1) == (origin == "repaired")


def test_lines_and_their_origins_on_the_command_line(cli, folder, tmp_path):
    (tmp_path / "a.txt").write_text(f"{OWN[1][0]} The horse sees the wet bridge.\n\n{OWN[1][0]}\n")
    command = "translate", folder / "model", tmp_path / "a.txt", "--memory", folder / "small"
    status, out, said = cli(*command)
    assert (status, out) == (0, f"{OWN[1][1]} Le cheval voit le pont mouillé.\n\n{OWN[1][1]}\n")
    assert "2 memory, 1 engine" in said
    rows = [line.split("\t") for line in cli(*command, "--explain")[1].splitlines()]
    assert [row[1] for row in rows] == ["engine", "", "memory"]
    first = json.loads(cli(*command, "--json")[1].splitlines()[0])
    assert [(each["origin"], each["match"]) for each in first["segments"]] == [
        ("memory", 100),
        ("engine", None),
    ]
    assert cli(*command, "--n-best", 2)[0] == 2


def test_terms_are_obeyed_by_the_memory_and_the_engine(folder, tmp_path):
    terms = write(
        tmp_path / "terms.tsv", [("Boat", "navire"), ("wet bridge", "gué"), ("wagon", "chariots")]
    )
    translator = Translator(folder / "model", memory=folder / "small", glossary=terms)
    lines = [OWN[0][0], "The boat sees the wet bridge.", "The horse sees the bridge.", OWN[1][0]]
    assert translator.translate(lines) == [
        "Dès l'aube, le meunier suit le navire vert sans hâte.",
        "Le navire voit le gué.",
        "Le cheval voit le pont.",
        OWN[1][1],  # which has the term in another form
    ]


def test_the_neural_engine_obeys_terms_and_repairs(toy_model, tmp_path):
    terms = write(tmp_path / "terms.tsv", [("zwei", "a pair")])
    assert "a pair" in Translator(toy_model, glossary=terms).translate(["eins zwei drei"])[0]
    with Memory(tmp_path / "m") as memory:
        pair = "one two three four five", "fünf vier drei zwei eins"
        memory.add(write(tmp_path / "a.tsv", [(f"{pair[0]} !", pair[1])]), langs=("en", "de"))
    translator = Translator(toy_model, memory=tmp_path / "m")
    (found,) = translator.stream(["fünf vier acht zwei eins"])
    assert (found.text, found.weakest.origin) == ("one two eight four five !", "repaired")


def test_without_a_model_examples_repair(folder, tmp_path):
    write_description(tmp_path, ("en", "fr"))
    Layout(tmp_path).memory.write_bytes((folder / "large").read_bytes())
    found = list(
        Translator(tmp_path).stream(
            ["At dawn the horse follows the green boat slowly.", "Nothing like it"]
        )
    )
    assert [(each.text, each.weakest.origin) for each in found] == [
        ("Dès l'aube, le cheval suit le bateau vert sans hâte.", "repaired"),
        ("Nothing like it", "untranslated"),
    ]


def test_a_page_comes_back_with_its_formatting_on_the_right_words(cli, folder, tmp_path):
    page = "<p>The <b>horse</b> sees the <a href='x'>heavy</a> bridge. "
    page += "At dawn the <i>baker</i> follows the green boat slowly.</p>"
    (tmp_path / "a.html").write_text(f"<html><body>{page}</body></html>")
    command = "translate", folder / "model", tmp_path / "a.html", "--memory", folder / "small"
    assert cli(*command, "-o", tmp_path / "b.html")[0] == 0
    (p,) = html.parse(tmp_path / "b.html").iter("p")
    assert p.text_content().startswith("Le cheval voit le pont lourd. Dès l'aube, le boulanger")
    assert [(each.tag, each.text) for each in p] == [
        ("b", "cheval"),
        ("a", "lourd"),
        ("i", "boulanger"),
    ]
    cli(*command, "-o", tmp_path / "b.html", "--explain")
    assert len(list(html.parse(tmp_path / "b.html").iter("mark"))) >= 2


@pytest.mark.parametrize("memory", [None, "small"])
def test_bullets_stay_in_their_places(folder, memory):
    translator = Translator(folder / "model", memory=memory and folder / memory)
    (found,) = translator.stream(["- The baker sees the boat. - The horse pulls the wagon."])
    assert found.text == "- Le boulanger voit le bateau. - Le cheval tire le chariot."


def test_inline_code_is_not_translated(folder):
    line = "The horse sees the <code>bridge</code>."
    found = Translator(folder / "model", memory=folder / "small").translate([line])
    assert found == ["Le cheval voit le <code>bridge</code>."]


def test_wrapped_text_is_joined_only_if_asked(folder, tmp_path):
    (tmp_path / "a.txt").write_text("The horse sees the heavy\nbridge.\n")
    (whole,) = fidelign.translate(
        folder / "model", tmp_path / "a.txt", tmp_path / "b.txt", document=True
    )
    assert (tmp_path / "b.txt").read_text("utf-8").split() == whole.text.split()
    assert whole.text == "Le cheval voit le pont lourd."
    assert len(list(fidelign.translate(folder / "model", tmp_path / "a.txt"))) == 2


def test_machine_translations_in_po_are_fuzzy(folder, tmp_path):
    catalogue = polib.POFile()
    for msgid in OWN[1][0], "The horse sees the bridge.":
        catalogue.append(polib.POEntry(msgid=msgid))
    catalogue.save(tmp_path / "a.po")
    Translator(folder / "model", memory=folder / "small").document(
        tmp_path / "a.po", tmp_path / "b.po"
    )
    found = [(entry.msgstr, entry.fuzzy) for entry in polib.pofile(tmp_path / "b.po")]
    assert found == [(OWN[1][1], False), ("Le cheval voit le pont.", True)]


def test_a_memory_in_other_languages_is_refused(folder, tmp_path):
    with Memory(tmp_path / "m") as memory:
        memory.add(folder / "a.tsv", langs=("en", "de"))
    with pytest.raises(fidelign.InputError, match="has en and de"):
        Translator(folder / "model", memory=tmp_path / "m")
