"""The command line: its outputs, its errors and its process."""

import json
import os
import shutil
import signal
import subprocess
import sys

import pytest
from lxml import etree

COMMAND = [sys.executable, "-m", "fidelign"]


@pytest.fixture
def here(example, tmp_path, monkeypatch):
    """A working folder with the example, some bad files and an earlier result."""
    shutil.copytree(example, tmp_path, dirs_exist_ok=True)
    (tmp_path / "empty").write_text(" \n")
    (tmp_path / "binary").write_bytes(bytes(range(256)) * 20)
    (tmp_path / "cut.gz").write_bytes(b"\x1f\x8b\x08")
    (tmp_path / "old.tsv").write_text("alt\told\nneu\tnew\n")
    (tmp_path / "other").mkdir()
    (tmp_path / "other/model.json").write_text("{}")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_every_output_format_holds_the_same_pairs(cli, here):
    status, out, err = cli("align", "de", "en")
    rows = [line.split("\t") for line in out.splitlines()]
    assert status == 0
    assert rows[0][:2] == ["Die Fähre", "The ferry"]
    assert f"{len(rows)} sentence pairs from 3 document pairs" in err

    cli("align", "de", "en", "-o", "corpus", "--to", "lines")
    for column, name in enumerate(("corpus.de", "corpus.en")):
        assert (here / name).read_text("utf-8").splitlines() == [row[column] for row in rows]
    cli("align", "de", "en", "-o", "corpus.tmx", "--langs", "de-CH", "en-GB")
    assert (here / "corpus.tmx").read_text("utf-8").count('<tuv xml:lang="de-CH">') == len(rows)
    cli("align", "de", "en", "-o", "beads", "--to", "beads")
    beads = "".join((here / f"beads/{n}.beads").read_text() for n in ("ferry", "mill", "winter"))
    confidences = [line.split(":")[2] for line in beads.splitlines() if "[]" not in line]
    assert confidences == [row[2] for row in rows]

    sure = cli("align", "de", "en", "--min-confidence", "0.9975")[1].splitlines()
    assert sure == ["\t".join(row) for row in rows if float(row[2]) > 0.9975]
    assert 0 < len(sure) < len(rows)
    assert (
        json.loads(cli("evaluate", "beads", "--reference", "beads", "--json")[1])["lax"]["f1"] == 1
    )


def test_a_folder_s_odd_files_are_skipped_and_listed(cli, here):
    shutil.copy("binary", "de/mill.txt")
    shutil.copy("new.de", "de/alone.txt")
    status, out, err = cli("align", "de", "en")
    assert status == 0
    assert "The ferry" in out
    assert "unpaired: de/alone.txt" in err
    assert "mill.txt is not a text file" in err


def test_translate_and_score(cli, here, toy_model):
    (here / "in").write_text("eins zwei\n\ndrei vier\n")
    (here / "out").write_text("two one\n\nsix six six\n")
    assert cli("translate", toy_model, "in", "--beam", "3", "--no-rerank")[:2] == (
        0,
        "two one\n\nfour three\n",
    )
    rows = [
        list(map(float, line.split("\t")))
        for line in cli("score", toy_model, "in", "out")[1].splitlines()
    ]
    assert [len(row) for row in rows] == [3, 3, 3]
    assert rows[0][0] > rows[2][0]
    piped = subprocess.run(
        [*COMMAND, "translate", toy_model], input="fünf acht".encode(), capture_output=True
    )
    assert (piped.stdout, piped.stderr) == (b"eight five\n", b"")


def test_lists_marks_and_json(cli, here, toy_model):
    (here / "in").write_text("eins zwei\n\ndrei vier fünf\n", "utf-8")
    (here / "out").write_text("two one\n\nfive three\n")
    cli("translate", toy_model, "in", "--n-best", "2", "-o", "list")
    rows = [line.split("\t") for line in (here / "list").read_text("utf-8").splitlines()]
    assert [row[:2] for row in rows[::2]][:2] == [["1", "two one"], ["2", ""]]
    assert "oracle BLEU" in cli("evaluate", "list", "--n-best", "--reference", "out")[1]
    assert cli("translate", toy_model, "in", "--explain")[1].splitlines()[0] == "two one\t\t\t"
    assert cli("score", toy_model, "in", "out", "--explain")[1].endswith("\tdropped: vier\t\t\n")
    shown = map(json.loads, cli("translate", toy_model, "in", "--attention")[1].splitlines())
    assert [len(each["candidates"][0]["attention"]) for each in shown] == [1, 0, 1]
    assert cli("translate", toy_model, "empty")[:2] == (0, "\n")


def test_a_pipe_is_answered_line_by_line(toy_model):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([*COMMAND, "translate", toy_model], **pipes) as process:
        for line, answer in (("eins zwei", "two one"), ("", ""), ("fünf acht", "eight five")):
            print(line, file=process.stdin, flush=True)
            assert process.stdout.readline() == answer + "\n"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("align missing new.en -o old.tsv", "missing does not exist"),
        ("align empty new.en -o old.tsv", "empty is empty"),
        ("align de en --dictionary new.de -o old.tsv", "new.de is not a dictionary"),
        ("align de en --dictionary old.tsv -o old.tsv", "old.tsv is also an input"),
        ("align new.de binary -o old.tsv", "binary is not a text file"),
        ("align cut.gz new.en -o old.tsv", "cut.gz is not a whole gzip file"),
        ("align de new.en -o old.tsv", "two files or two folders"),
        ("align de other -o old.tsv", "other holds no documents"),
        ("align new.de new.en -o nowhere/out.tsv", "there is no folder nowhere"),
        ("align new.de new.en -o old.tsv/out.tsv", "cannot write"),
        ("align new.de new.en -o de", "it is a folder"),
        ("align new.de new.en -o new.en", "new.en is also an input"),
        ("align new.de new.en -o new --to lines", "new.de is also an input"),
        ("align de en -o en/mill.txt", "mill.txt is also an input"),
        ("align de en -o old.tsv --to beads", "old.tsv is a file"),
        ("train new.de en/mill.txt -o model", "new.de has 5 lines and en/mill.txt has 27"),
        ("train new.de -o model", "no tab between source and target"),
        ("train binary -o model", "binary is not a text file"),
        ("train old.tsv -o model --dev new.de missing", "missing does not exist"),
        ("train old.tsv -o old.tsv", "old.tsv is a file"),
        ("train old.tsv -o other", "another kind of model"),
        ("translate missing new.de -o old.tsv", "missing does not exist"),
        ("translate de new.de -o old.tsv", "de is not a Fidelign model"),
        ("translate de new.de -o new.de", "new.de is also an input"),
        ("score de new.de en/mill.txt", "not line-parallel"),
        ("evaluate new.en --reference old.tsv", "not line-parallel"),
        ("evaluate new.en --reference empty", "empty is empty"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(cli, here, command, message):
    before = snapshot(here)
    status, out, err = cli(*command.split())
    assert (status, out) == (1, "")
    assert err.startswith("error: ")
    assert err.count("\n") == 1
    assert message in err
    assert snapshot(here) == before


@pytest.mark.parametrize(
    "command",
    [
        "frobnicate",
        "align new.de",
        "align de en --to pdf",
        "align de en -o out.docx",
        "align de en --to lines",
        "align de en --threads 0",
        "align de en --plot path.doc",
        "align de en --method brown --dictionary old.tsv",
        "align de en --langs ../de en",
        "train old.tsv",
        "train old.tsv -o model --minutes nan",
        "train old.tsv old.tsv old.tsv -o model",
        "train old.tsv -o model --architecture transformer --coverage neural",
        "translate model new.de --beam 0",
        "translate model new.de --beam 1001",
        "evaluate new.en",
    ],
)
def test_wrong_usage_exits_2(cli, here, command):
    status, out, err = cli(*command.split())
    assert (status, out, err.count("\n")) == (2, "", 1)


@pytest.mark.parametrize("command", ["--help", "align --help", "train --help"])
def test_help_loads_nothing_heavy(command):
    arguments = [sys.executable, "-X", "importtime", "-m", "fidelign", *command.split()]
    result = subprocess.run(arguments, capture_output=True, encoding="utf-8", check=True)
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "Usage" in result.stdout
    assert "cyclopts" in imported
    assert not imported & {"numpy", "numba", "torch"}


def test_without_torch_the_install_line_is_printed(here):
    program = "import sys; sys.modules['torch'] = None; import fidelign.__main__"
    arguments = [sys.executable, "-c", program, "train", "old.tsv", "-o", "model"]
    arguments += ["--engine", "neural"]
    result = subprocess.run(arguments, capture_output=True, text=True)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert 'pip install ".[neural]"' in result.stderr


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes")
def test_a_closed_pipe_ends_quietly(here):
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([*COMMAND, "align", "de", "en"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (141, b"")


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
def test_ctrl_c_during_training_keeps_the_earlier_model(here, toy_model):
    shutil.copytree(toy_model, "model")
    before = snapshot(here)
    with subprocess.Popen(
        [*COMMAND, "train", "new.de", "new.en", "-o", "model", "--engine", "neural"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert b"weights" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == (b"interrupted\n", 130)
    assert snapshot(here) == before


def test_a_ladder_has_the_same_beads_and_ends_at_both_ends(cli, here):
    files = "de/winter.txt", "en/winter.txt"
    beads = [line.split(":") for line in cli("align", *files, "--to", "beads")[1].splitlines()]
    *rungs, last = [
        line.split("\t") for line in cli("align", *files, "--to", "ladder")[1].splitlines()
    ]
    steps = [
        [str(list(range(int(rung[side]), int(following[side])))) for side in (0, 1)] + rung[2:]
        for rung, following in zip(rungs, [*rungs[1:], last], strict=True)
    ]
    assert steps == beads


def test_anchors_come_from_a_bead_file_or_a_folder_of_them(cli, here):
    (here / "anchors").mkdir()
    (here / "anchors/mill.beads").write_text("[2]:[5]\n")
    single = cli(
        "align", "de/mill.txt", "en/mill.txt", "--anchors", "anchors/mill.beads", "--to", "beads"
    )
    cli("align", "de", "en", "--anchors", "anchors", "--to", "beads", "-o", "out")
    assert "[2]:[5]:1.000\n" in single[1]
    assert "[2]:[5]:1.000\n" in (here / "out/mill.beads").read_text()
    for beads, message in (("[99]:[0]", "not 99"), ("[1]:[1]\n[1, 2]:[3]", "anchored twice")):
        (here / "bad").write_text(beads)
        status, _, err = cli("align", "de/mill.txt", "en/mill.txt", "--anchors", "bad")
        assert status == 1
        assert message in err


def test_the_plot_has_a_line_for_each_pair_and_takes_names_as_text(cli, here):
    shutil.copy("de/mill.txt", r"$\frac$.txt")
    _, out, _ = cli("align", r"$\frac$.txt", "en/mill.txt", "--plot", "path.svg")
    picture = etree.parse("path.svg")
    [lines] = picture.xpath("//*[@id='LineCollection_1']")
    assert len(lines) == out.count("\n")
    assert len({line.get("style") for line in lines}) > 1
