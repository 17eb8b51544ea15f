import math

import pytest

import fidelign


def evaluate(tmp_path, hypothesis, *references, **options):
    paths = [tmp_path / str(n) for n in range(len(references) + 1)]
    for path, text in zip(paths, (hypothesis, *references), strict=True):
        path.write_text(text, "utf-8")
    return fidelign.evaluate(paths[0], paths[1:], **options)


def test_bead_scores_on_a_case_worked_by_hand(tmp_path):
    gold = "[0]:[0]\n[1, 2]:[1]\n[]:[2]\n[3]:[3]\n"
    found = "[0]:[0]:0.9\n[1]:[1]:0.5\n[2]:[]:0.5\n[]:[2]:1\n\n[3]:[]:1\n[]:[3]:1\n"
    scores = evaluate(tmp_path, found, gold)
    # Two of the six found are exact and one more overlaps; so are one, and two, of three gold.
    assert (scores.strict.precision, scores.strict.recall) == pytest.approx((2 / 6, 1 / 3))
    assert (scores.lax.precision, scores.lax.recall) == pytest.approx((3 / 6, 2 / 3))
    assert scores.lax.f1 == pytest.approx(4 / 7)


def test_coarse_scoring_joins_beads_inside_a_verse(tmp_path):
    gold, found = "[0, 1]:[0, 1]\n[2]:[2]\n", "[0]:[0]\n[1]:[1]\n[2]:[2]\n"
    assert evaluate(tmp_path, found, gold).strict.f1 == pytest.approx(0.4)
    assert evaluate(tmp_path, found, gold, coarse=True).strict.f1 == 1


def test_bleu_on_a_case_worked_by_hand(tmp_path):
    scores = evaluate(tmp_path, "a b c d e\n", "a b c d x y\n")
    expected = 100 * math.exp(1 - 6 / 5) * (4 / 5 * 3 / 4 * 2 / 3 * 1 / 2) ** 0.25
    assert scores.bleu.score == pytest.approx(expected)
    assert scores.bleu.signature.startswith("nrefs:1|case:mixed|eff:no|tok:13a")


def test_case_and_several_references(tmp_path):
    texts = "A B C D\n", "w x y z\n", "a b c d\n"
    assert evaluate(tmp_path, *texts).chrf.score == 0
    assert evaluate(tmp_path, *texts, lowercase=True).chrf.score == 100


def test_chinese_is_scored_by_character(tmp_path):
    bleu = evaluate(tmp_path, "今天天气很好。\n", "今天天气不好。\n").bleu
    assert "tok:zh" in bleu.signature
    assert bleu.score > 30
