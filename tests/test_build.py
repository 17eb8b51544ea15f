import json
import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from lxml import html

import fidelign
from fidelign.filtering.keys import letters
from fidelign.formats.alignments import AlignmentFile
from fidelign.formats.project import Layout, is_project, read_project
from fidelign.jobs.building import training
from fidelign.jobs.building.folder import claimed
from fidelign.jobs.building.holding import hold_out, rows_of
from fidelign.jobs.documents.aligning import Aligning


def words(text):
    return [pair.split("=") for pair in text.split()]


NOUNS = words(
    "baker=Bäcker teacher=Lehrer dog=Hund doctor=Arzt king=König farmer=Bauer cook=Koch "
    "painter=Maler gardener=Gärtner fisherman=Fischer uncle=Onkel brother=Bruder bird=Vogel "
    "guest=Gast friend=Freund driver=Fahrer singer=Sänger hunter=Jäger father=Vater judge=Richter"
)
VERBS = words("sees=sieht seeks=sucht hears=hört calls=ruft knows=kennt greets=grüßt asks=fragt")
TRAITS = words("old=alte young=junge tired=müde clever=kluge small=kleine sad=traurige rich=reiche")
PLACES = words("garden=Garten forest=Wald harbour=Hafen village=Dorf house=Haus cellar=Keller")
SHARED = "The mill is closed on Sundays.", "Die Mühle ist sonntags geschlossen."
ENGLISH = "This sentence was never translated, and it is still in the language of the source."
MARKUP = "<script>alert(1)</script>"
NO_ENGINE = {"engine": "none", "threads": 1}


def sentences(seed, count):
    """Each of one to three clauses, so that their lengths differ."""
    chance = random.Random(seed)

    def clause():
        parts = [chance.choice(each) for each in (TRAITS, NOUNS, VERBS, NOUNS, PLACES)]
        english, german = zip(*parts, strict=True)
        return "the {} {} {} the {} in the {}".format(*english), "der {} {} {} den {} im {}".format(
            *german
        )

    for _ in range(count):
        clauses = zip(*(clause() for _ in range(chance.choice([1, 1, 2, 3]))), strict=True)
        texts = map(str.join, (", and ", ", und "), clauses)
        yield tuple(f"{text[0].upper()}{text[1:]}." for text in texts)


def write(docs, name, pairs):
    for side, language in enumerate(("en", "de")):
        (docs / language).mkdir(parents=True, exist_ok=True)
        text = "\n\n".join(pair[side] for pair in pairs)
        (docs / language / f"{name}.txt").write_text(text + "\n", "utf-8")


def build(home, **options):
    options = NO_ENGINE | options
    return fidelign.build(home / "docs/en", home / "docs/de", output=home / "project", **options)


def units(home):
    with fidelign.Memory(read_project(home / "project").memory) as memory:
        memory.export(home / "export.jsonl")
    return [json.loads(line) for line in (home / "export.jsonl").read_text("utf-8").splitlines()]


def sources(home):
    return [unit["source"] for unit in units(home)]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    home = tmp_path_factory.mktemp("original")
    for number, name in enumerate("abcd"):
        pairs = list(sentences(number, 25))
        pairs[5:5] = [SHARED]
        if name == "a":
            pairs[10:10] = [(ENGLISH, ENGLISH)]
            pairs[15:15] = [("The king asks 12 guests.", "Der König fragt 345 Gäste.")]
        if name == "b":
            pairs[10:10] = [(SHARED[0].replace(".", "!"), SHARED[1].replace(".", "!"))]
            pairs[15:15] = [(f"{ENGLISH[:-1]} {MARKUP} too.",) * 2]
        write(home / "docs", name, pairs)
    (home / "docs/en/<b>lonely.txt").write_text("Nobody has translated this short notice at all.")
    return home, build(home)


@pytest.fixture
def home(original, tmp_path):
    """The documents and their project, both moved."""
    return shutil.copytree(original[0], tmp_path / "home")


@pytest.fixture
def aligned(monkeypatch):
    """The sources that are aligned from now on."""
    names, align = [], Aligning.align

    def spy(self, pairs, *rest):
        names.extend(source.name for source, _ in pairs)
        return align(self, pairs, *rest)

    monkeypatch.setattr(Aligning, "align", spy)
    return names


def test_duplicates_leave_the_corpus_only_and_noise_leaves_both(original):
    home, result = original
    project, stored = result.project, units(home)
    corpus = [row[0] for row in rows_of(project.corpus)]
    assert (project.languages, project.model, result.documents) == (("en", "de"), None, 4)
    assert sum("mill" in text for text in corpus) == 1
    assert sum("mill" in unit["source"] for unit in stored) == 5
    assert (len(stored), len(corpus)) == (result.kept, result.corpus)
    [noise] = [row for row in rows_of(project.rejected) if "12 guests" in row[0]]
    assert noise[4:] == ["en/a.txt", "line 31"]
    assert not [text for text in corpus + sources(home) if "12 guests" in text or text == ENGLISH]
    assert ["baker", "Bäcker"] in [row[:2] for row in rows_of(project.glossary)]


def test_the_memory_knows_each_context_and_origin(original):
    before = list(sentences(2, 25))[4][0]
    with fidelign.Memory(original[1].project.memory) as memory:
        match = memory.search(SHARED[0], before=before)[0]
    assert (match.kind, match.provenance.origin) == ("in context", "en/c.txt")


def test_alignments_are_loaded_one_at_a_time(original):
    stored = AlignmentFile(original[1].project.alignments)
    assert [pair[:2] for pair in stored.pairs()] == [(f"en/{n}.txt", f"de/{n}.txt") for n in "abcd"]
    assert [each[:2] for each in stored.leftovers()] == [("en/<b>lonely.txt", "unpaired")]
    source, target, confidence = list(stored["en/c.txt"].pairs())[5]
    assert (source, target) == SHARED
    assert confidence > 0.5


def test_the_report_shows_text_as_text(original):
    page = html.parse(original[1].project.report)
    cells = [cell.text_content() for cell in page.iter("td")]
    assert "en/<b>lonely.txt" in cells
    assert any(MARKUP in cell for cell in cells)
    assert any("12 guests" in cell for cell in cells)
    assert not page.xpath("//script | //td/b | //*[@src or @href]")
    assert not page.xpath("//td[not(@dir = 'auto' or @class = 'number' or @colspan)]")


def test_a_moved_project_is_up_to_date_without_numpy(home):
    script = (
        "import sys, fidelign\n"
        "print(fidelign.build('docs/en', 'docs/de', output='project', engine='none').stages)\n"
        "print('numpy' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=home, capture_output=True, text=True)
    assert done.stdout.split() == ["['report']", "False"]  # its commands name the folder
    assert build(home).stages == ["report"]
    assert build(home, threads=2).stages == []


def test_one_changed_document_is_realigned_alone(home, aligned, monkeypatch):
    monkeypatch.setattr("fidelign.jobs.building.incremental._COMPANY", 0)
    write(home / "docs", "c", new := list(sentences(9, 20)))
    for language in ("en", "de"):
        (home / "docs" / language / "d.txt").unlink()
    build(home)
    assert aligned == ["en/c.txt"]
    now = set(sources(home))
    assert len(now & {source for source, _ in new}) >= 18
    assert not now & {source for seed in (2, 3) for source, _ in sentences(seed, 25)}


def test_the_company_of_a_changed_document_keeps_its_alignments(home, aligned):
    stored = AlignmentFile(read_project(home / "project").alignments)
    before = stored["en/a.txt"]
    write(home / "docs", "c", list(sentences(9, 20)))
    build(home)
    assert "en/a.txt" in aligned
    assert stored["en/a.txt"] == before


def test_an_option_or_a_lost_file_redoes_only_its_stages(home):
    build(home)
    (home / "project/glossary.tsv").unlink()
    assert build(home).stages == ["glossary"]
    assert build(home, minutes=3).stages == ["translator"]
    lax = build(home, minutes=3, min_score=0)
    assert (lax.stages[:2], lax.noise) == (["filter", "memory"], 0)


def test_the_users_units_and_terms_survive_and_still_win(home):
    project = read_project(home / "project")
    project.terms.write_text("mill\tMühle\n", "utf-8")
    (home / "mine.tsv").write_text(f"{SHARED[0]}\tSonntags ist die Mühle zu.\n", "utf-8")
    with fidelign.Memory(project.memory) as memory:
        memory.add(home / "mine.tsv")
        write(home / "docs", "c", list(sentences(9, 20)))
        assert "memory" in build(home).stages
        assert memory.search(SHARED[0])[0].target == "Sonntags ist die Mühle zu."
    assert project.terms.read_text("utf-8") == "mill\tMühle\n"
    corpus = project.corpus.read_bytes()
    with pytest.raises(fidelign.InputError, match="units that you added"):
        fidelign.build(home / "docs/de", home / "docs/en", output=project.folder, **NO_ENGINE)
    assert project.corpus.read_bytes() == corpus


def test_a_project_without_the_users_units_can_change_direction(home):
    files = home / "docs/de/c.txt", home / "docs/en/c.txt"
    project = fidelign.build(*files, output=home / "project", **NO_ENGINE).project
    with fidelign.Memory(project.memory) as memory:
        assert memory.languages == project.languages == ("de", "en")
        assert memory.search(SHARED[1])[0].provenance.origin == "de/c.txt"


def test_a_kill_leaves_the_memory_whole_and_the_rerun_goes_on(home, aligned):
    before = units(home)
    write(home / "docs", "c", new := list(sentences(9, 20)))
    script = (
        "import os, fidelign, fidelign.memory.replacement as replacement\n"
        "replacement.add_units = lambda *_: os._exit(9)\n"  # the old units are removed by then
        "fidelign.build('docs/en', 'docs/de', output='project', engine='none', threads=1)"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=home).returncode == 9
    assert units(home) == before
    assert build(home).stages == ["memory", "glossary", "translator", "report"]
    assert not aligned
    assert new[0][0] in sources(home)


def test_an_unfinished_build_says_so(original, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    shutil.copytree(original[0] / "docs", tmp_path / "docs")
    with monkeypatch.context() as patch:
        patch.setattr("fidelign.jobs.building.extracting.extract", interrupt)
        with pytest.raises(KeyboardInterrupt):
            build(tmp_path)
    with pytest.raises(fidelign.InputError, match="unfinished"):
        read_project(tmp_path / "project")
    assert build(tmp_path).stages[0] == "glossary"
    assert (tmp_path / "project/corpus.tsv").read_bytes() == original[1].project.corpus.read_bytes()


def test_a_second_build_is_turned_away(home):
    with (
        claimed(Layout(home / "project"), []),
        pytest.raises(fidelign.OutputError, match="another build"),
    ):
        build(home)


def test_a_project_inside_the_sources_is_not_read(home):
    for expected in (["align"], []):
        result = fidelign.build(home / "docs", output=home / "docs/project", **NO_ENGINE)
        assert (result.stages[:1], result.documents, result.leftovers) == (expected, 4, 1)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("docs/en docs/de -o other", 1, "has other files, such as notes.txt"),
        ("docs/en docs/de -o docs", 1, "would hold its own input"),
        ("docs/en/a.txt docs/de/a.txt -o docs/de/a.txt", 1, "would hold its own input"),
        ("docs/en docs/de -o other/notes.txt", 1, "is a file"),
        ("docs/en empty -o new/project", 1, "holds no documents"),
        ("docs/en/a.txt -o new", 2, "needs a translation"),
        ("docs/en docs/de -o new --minutes 0", 2, "above 0"),
    ],
)
def test_a_refusal_changes_nothing(home, cli, monkeypatch, arguments, status, message):
    monkeypatch.chdir(home)
    for name in ("other", "empty"):
        (home / name).mkdir()
    (home / "other/notes.txt").write_text("mine")
    before = set(home.rglob("*"))
    found, _, errors = cli("build", *arguments.split())
    assert (found, message in errors) == (status, True)
    assert set(home.rglob("*")) == before


def test_a_newer_project_is_refused(home):
    description = home / "project/project.json"
    description.write_text(json.dumps(json.loads(description.read_text()) | {"format_version": 2}))
    assert is_project(home / "project")
    for use in (lambda: read_project(home / "project"), lambda: build(home)):
        with pytest.raises(fidelign.InputError, match="newer Fidelign"):
            use()


def test_work_on_old_versions_is_forgotten(home):
    def stored():
        with closing(sqlite3.connect(home / "project/.build/documents.sqlite")) as store:
            return store.execute("select count(*) from results").fetchone()

    before = stored()
    write(home / "docs", "c", list(sentences(9, 20)))
    build(home)
    assert stored() == before


def test_held_out_pairs_have_no_near_duplicate_and_are_few(tmp_path):
    pairs = list(sentences(0, 900))
    pairs += [(source.upper(), f"Anders {n}.") for n, (source, _) in enumerate(pairs[:400])]
    pairs += [(f"Other {n}.", f"{target} 7") for n, (_, target) in enumerate(pairs[400:700])]
    corpus = tmp_path / "corpus.tsv"
    corpus.write_text("".join(f"{s}\t{t}\n" for s, t in pairs), "utf-8")
    held = hold_out(corpus).nonzero()[0]
    assert len(held) == len(pairs) // 20
    assert held.min() >= 700
    assert held.max() < 900
    corpus.write_text("".join(f"{s}\t{t}\n" for s, t in pairs[:300]), "utf-8")
    assert not hold_out(corpus).any()


def test_too_little_text_still_gives_a_memory_and_a_glossary(tmp_path, cli):
    write(tmp_path, "a", list(sentences(0, 6)))
    status, _, errors = cli("build", tmp_path / "en", tmp_path / "de", "-o", tmp_path / "project")
    project = read_project(tmp_path / "project")
    assert (status, project.model) == (0, None)
    assert "too small to learn from" in errors
    assert "too small to learn from" in project.report.read_text("utf-8")
    assert sources(tmp_path)
    assert project.glossary.exists()


def test_a_new_engine_redoes_only_the_translator_which_is_scored_on_unseen_text(
    tmp_path, monkeypatch
):
    write(tmp_path / "docs", "a", list(sentences(0, 500)))
    build(tmp_path)
    seen, train = [], training.train

    def spy(corpus, *rest, **options):
        seen.extend(letters(row[0]) for row in rows_of(corpus))
        return train(corpus, *rest, **options)

    monkeypatch.setattr(training, "train", spy)
    result = build(tmp_path, engine="phrase")
    assert (result.stages, result.engine) == (["translator", "score", "report"], "phrase")
    held = [letters(row[0]) for row in rows_of(result.project.held_out)]
    assert len(held) == result.held_out == result.corpus - len(seen) > 0
    assert set(held).isdisjoint(seen)
    assert result.bleu > 80

    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(training, "train", interrupt)
    with pytest.raises(KeyboardInterrupt):
        build(tmp_path, engine="phrase", minutes=1)
    moved = (tmp_path / "project").rename(tmp_path / "moved")
    translator = fidelign.Translator(read_project(moved).model)
    source, target = next(sentences(77, 1))
    assert translator.translate([source]) == [target]
