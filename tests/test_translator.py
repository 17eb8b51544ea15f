"""Training, translating and scoring as users call them."""

import json
import random
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fidelign
from fidelign.neural import budget, recipe
from fidelign.neural.batches import Pairs, Sequences
from fidelign.neural.subwords import END, Subwords


@pytest.fixture(scope="module")
def translator(toy_model):
    return fidelign.Translator(toy_model, precision="fp32")  # in bf16, near ties may turn


@pytest.fixture
def tiny_corpus(toy_pairs, tmp_path, monkeypatch):
    """Thirty pairs, for a network small enough to train in bf16 on any processor."""
    monkeypatch.setattr(recipe, "shape", lambda *pieces: recipe.Shape(*pieces, 16, 8, 16, 8))
    path = tmp_path / "tiny.tsv"
    path.write_text("".join(f"{s}\t{t}\n" for s, t in toy_pairs[:30]), "utf-8")
    return path


@pytest.mark.parametrize("rerank", [True, False])
def test_a_toy_task_is_learnt(translator, toy_pairs, rerank):
    sources, targets = zip(*toy_pairs[:50], strict=True)
    found = translator.translate(sources, rerank=rerank)
    assert sum(a == b for a, b in zip(found, targets, strict=True)) >= 47


def test_the_true_translation_scores_above_one_that_drops_a_word(translator, toy_pairs):
    whole = translator.score(toy_pairs[:50])
    cut = translator.score((s, t.partition(" ")[2]) for s, t in toy_pairs[:50])
    for field in ("adequacy", "log_p"):
        assert (
            sum(getattr(a, field) > getattr(b, field) for a, b in zip(whole, cut, strict=True))
            >= 47
        )
    assert sum(score.log_r for score in whole) > sum(score.log_r for score in cut)


def test_line_n_answers_line_n(translator):
    lines = ["eins zwei", "", "  ", "☃ 漢字", "drei\tvier  fünf", "sechs acht eins vier zwei " * 60]
    found = translator.translate(lines)
    assert found[:3] == ["two one", "", ""]
    assert found[4] == "five four three"
    assert len(found[5].split()) > 280  # a long line is split, not cut off
    assert found == [translator.translate([line])[0] for line in lines]


def test_reranking_consults_the_reconstructor(toy_model, tmp_path, toy_pairs):
    """With its weight reversed it picks bad candidates, and only when reranking is on."""
    folder = shutil.copytree(toy_model, tmp_path / "model")
    description = json.loads((folder / "model.json").read_text())
    description["ranking"]["reconstruction"] = -1000
    (folder / "model.json").write_text(json.dumps(description))
    perverse = fidelign.Translator(folder)
    assert perverse.translate(["eins zwei drei"], rerank=False) == ["three two one"]
    assert perverse.translate(["eins zwei drei"]) != ["three two one"]


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
def test_even_no_time_at_all_trains_a_reconstructor(tiny_corpus, tmp_path, precision):
    report = fidelign.train(tiny_corpus, tmp_path / "model", minutes=1e-6, precision=precision)
    assert (report.pairs, report.dev_pairs) == (29, 1)
    assert min(report.translation_stage.updates, report.reconstruction_stage.updates) > 0
    translator = fidelign.Translator(tmp_path / "model", precision=precision)
    assert all(translator.translate(["eins zwei"], beam=2))
    assert -100 < translator.score([("eins zwei", "two one")])[0].log_r < 0


def test_both_stages_fit_in_the_budget(tiny_corpus, tmp_path, monkeypatch):
    """On a clock that moves ten seconds with each update, and at no other time."""
    from fidelign.neural.training import Trainer

    rates, update = [], Trainer._update

    def counted(trainer, *arguments):
        rates.append(trainer._optimiser.param_groups[0]["lr"])
        return update(trainer, *arguments)

    monkeypatch.setattr(Trainer, "_update", counted)
    monkeypatch.setattr(budget.Budget, "elapsed", lambda _: 10.0 * len(rates))
    report = fidelign.train(tiny_corpus, tmp_path / "model", minutes=4, dev=tiny_corpus)
    assert (report.pairs, report.dev_pairs) == (30, 30)
    assert (report.translation_stage.updates, report.reconstruction_stage.updates) == (18, 6)
    assert rates[-1] < max(rates) / 5


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("model.json", b"{", "not a Fidelign model"),
        ("model.json", b'{"format": "fidelign-model", "format_version": 99}', "newer Fidelign"),
        ("weights.safetensors", b"cut short", "damaged"),
        ("source.spm", b"cut short", "damaged"),
        ("target.spm", b"", "damaged"),
    ],
)
def test_a_damaged_model_says_so(toy_model, tmp_path, name, content, message):
    folder = shutil.copytree(toy_model, tmp_path / "model")
    (folder / name).write_bytes(content)
    with pytest.raises(fidelign.InputError, match=message):
        fidelign.Translator(folder)


def test_subwords_spell_any_text_unchanged():
    subwords = Subwords.learn(["the ferry", "the mill"], 50, 1000)
    for text in ("the ferry", "x² … ﬁ，漢字 ☃", "<s> </s> <unk> <pad>"):
        pieces = subwords.encode(text)
        assert subwords.decode(pieces) == text
        assert pieces.index(END) == len(pieces) - 1


@given(st.integers(0, 1000), st.integers(1, 200))
def test_batches_hold_each_pair_once_within_the_token_count(seed, tokens):
    chance = random.Random(seed)
    sides = [[[3] * chance.randint(0, 30) + [END] for _ in range(60)] for _ in range(2)]
    pairs = Pairs(*map(Sequences, sides))
    batches = pairs.batches(np.arange(60), tokens)
    assert sorted(np.concatenate(batches)) == list(range(60))
    for rows in batches:
        source, target = pairs.padded(rows, "cpu")
        assert len(rows) == 1 or source.numel() + target.numel() <= 2 * tokens
        assert [[n for n in row if n] for row in target.tolist()] == [sides[1][r] for r in rows]


def test_the_manual_s_python_example_runs(example, tmp_path, monkeypatch, capsys):
    manual = (example.parent / "docs/python.md").read_text("utf-8")
    shutil.copytree(example, tmp_path / "example")
    monkeypatch.chdir(tmp_path)
    exec(manual.split("```python")[1].split("```")[0])
    printed = capsys.readouterr().out
    assert "Die alte Mühle | The old mill" in printed
    assert float(printed.splitlines()[-1]) < 0
