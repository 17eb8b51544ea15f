"""Training as users call it: budgets, presets, resuming and several processes."""

import json
import logging
import os
import socket
import subprocess
import sys
import time
import tracemalloc

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

import fidelign
from fidelign.neural.training import checkpoint, recipe, run, spool, trainer, tuning
from fidelign.options.neural import TrainOptions

SMALL = {
    "engine": "neural",
    "width": 32,
    "layers": 1,
    "batch_tokens": 100,
    "langs": ("de", "en"),
    "precision": "fp32",
}
SMALL_ARGUMENTS = (
    "--engine neural --width 32 --layers 1 --langs de en --precision fp32 --device cpu"
)


@pytest.fixture
def corpus(toy_pairs, tmp_path):
    path = tmp_path / "small.tsv"
    path.write_text("".join(f"{s}\t{t}\n" for s, t in toy_pairs[50:250]), "utf-8")
    return path


def weights(folder):
    return torch.cat(
        [each.flatten().float() for each in load_file(folder / "weights.safetensors").values()]
    )


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
@pytest.mark.parametrize("options", [{"layers": 1}, {"coverage": "neural", "context_gate": "both"}])
def test_even_no_time_at_all_trains_a_reconstructor(corpus, tmp_path, precision, options):
    report = fidelign.train(
        corpus, tmp_path / "model", minutes=1e-6, width=32, precision=precision, **options
    )
    assert (report.pairs, report.dev_pairs) == (196, 1)
    assert min(report.translation_stage.updates, report.reconstruction_stage.updates) > 0
    translator = fidelign.Translator(tmp_path / "model", precision=precision)
    assert all(translator.translate(["eins zwei"], beam=2))
    assert -100 < translator.score([("eins zwei", "two one")])[0].log_r < 0


@pytest.mark.parametrize("options", [{"layers": 1}, {"coverage": "linguistic"}])
def test_torch_s_operators_train_as_the_kernels_do(corpus, tmp_path, drop_kernels, options):
    options = options | {
        "width": 32,
        "epochs": 3,
        "dropout": 0,
        "agreement": 1,
        "precision": "fp32",
    }
    first = fidelign.train(corpus, tmp_path / "m", dev=corpus, **options).curve[-1]
    drop_kernels()
    second = fidelign.train(corpus, tmp_path / "m", dev=corpus, **options).curve[-1]
    assert second.perplexity == pytest.approx(first.perplexity, rel=0.01)
    assert second.reconstruction_perplexity == pytest.approx(
        first.reconstruction_perplexity, rel=0.01
    )


def test_both_stages_fit_in_the_budget_and_say_what_is_left(corpus, tmp_path, monkeypatch, caplog):
    """On a clock that moves ten seconds with each update, and at no other time."""
    paces, step, now = [], trainer.Optimiser.step, time.monotonic()

    def counted(optimiser, gradient, both, pool):
        paces.append(both[0].rate)
        step(optimiser, gradient, both, pool)

    monkeypatch.setattr(trainer.Optimiser, "step", counted)
    monkeypatch.setattr(run.time, "monotonic", lambda: now + 10.0 * len(paces))
    with caplog.at_level(logging.INFO, "fidelign"):
        report = fidelign.train(corpus, tmp_path / "model", minutes=10, **SMALL)
    assert (report.translation_stage.updates, report.reconstruction_stage.updates) == (53, 7)
    assert paces[-1] < max(paces) / 5
    assert "50% of the run" in next(line for line in caplog.messages if "4 min 59 s left" in line)


def test_the_paper_s_preset_has_its_settings():
    options = TrainOptions(preset="paper")
    chosen = recipe.choose(options, (30_007, 30_007), 10**7, 1e11, None)
    assert (recipe.vocabulary(options, 0, 0), recipe.longest(options), recipe.budget(options)) == (
        30_000,
        80,
        None,
    )
    assert (chosen.design.width, chosen.design.hidden, chosen.batch_sentences) == (620, 1000, 80)
    assert (chosen.epochs, chosen.reconstruction_epochs) == (15, 10)
    assert (chosen.optimiser, chosen.reconstruction_weight) == ("adadelta", 1)


def test_the_paper_s_preset_learns_with_whole_words(corpus, tmp_path):
    report = fidelign.train(
        corpus,
        tmp_path / "m",
        preset="paper",
        width=20,
        hidden=24,
        epochs=8,
        reconstruction_epochs=4,
        precision="fp32",
    )
    assert (report.translation_stage.updates, report.reconstruction_stage.updates) == (24, 12)
    assert report.curve[-1].perplexity < report.curve[0].perplexity
    assert "▁fünf" in (tmp_path / "m/source.vocabulary").read_text("utf-8").split()
    assert "12" in fidelign.Translator(tmp_path / "m").translate(["eins 12 neun"])[0]


def test_the_default_grows_with_the_corpus_and_the_budget_and_regularises_repetition():
    def chosen(tokens, minutes):
        return recipe.choose(TrainOptions(minutes=minutes), (4000, 4000), tokens, 1.4e11, None)

    widths = [chosen(*case).design.width for case in ((10**4, 600), (10**8, 20), (10**8, 600))]
    assert widths[0] < widths[1] < widths[2]
    once, often = chosen(10**8, 20), chosen(10**5, 20)
    assert once.dropout[0] < 0.05 < often.dropout[0]
    assert once.agreement < often.agreement


def test_an_interrupted_run_ends_exactly_as_a_whole_one(corpus, tmp_path, monkeypatch):
    """In every stage, with a corpus of several blocks, and with another seed as the control."""
    monkeypatch.setattr(spool, "_RUN", 500)
    monkeypatch.setattr(spool, "_BLOCK", 5)
    options = SMALL | {"epochs": 2, "reconstruction_epochs": 2}
    whole = fidelign.train(corpus, tmp_path / "whole", **options)
    fidelign.train(corpus, tmp_path / "other", seed=1, **options)
    save, stops = checkpoint.Checkpoint.save, []

    def save_and_stop(self, folder):
        save(self, folder)
        stops.append(len(self.progress.stages))
        raise KeyboardInterrupt

    monkeypatch.setattr(checkpoint.Checkpoint, "save", save_and_stop)
    monkeypatch.setattr(trainer, "_REPORT_SECONDS", 1000)
    while not (tmp_path / "parts/model.json").exists():
        try:
            resumed = fidelign.train(corpus, tmp_path / "parts", **options)
        except KeyboardInterrupt:
            with pytest.raises(fidelign.InputError, match="unfinished run with another seed"):
                fidelign.train(corpus, tmp_path / "parts", seed=1, **options)
    assert {*stops} == {0, 1}
    assert [each.perplexity for each in resumed.curve] == [each.perplexity for each in whole.curve]
    assert torch.equal(weights(tmp_path / "parts"), weights(tmp_path / "whole"))
    assert not torch.equal(weights(tmp_path / "other")[:100], weights(tmp_path / "whole")[:100])


def test_a_killed_process_resumes(corpus, tmp_path, cli):
    arguments = ["train", corpus, "-o", tmp_path / "m", "--epochs", "30", *SMALL_ARGUMENTS.split()]
    with subprocess.Popen([sys.executable, "-m", "fidelign", *arguments]) as process:
        while not (tmp_path / "m/checkpoint.safetensors").exists() and process.poll() is None:
            time.sleep(0.002)
        process.kill()
    assert "unfinished" in cli("translate", tmp_path / "m", corpus)[2]
    (tmp_path / "m/.checkpoint.safetensors.0123abcd.tmp").write_text("half written")
    status, _, err = cli(*arguments)
    assert (status, "resuming at update" in err, len(list((tmp_path / "m").iterdir()))) == (
        0,
        True,
        5,
    )


@pytest.mark.parametrize("architecture", ["transformer", "rnnsearch"])
def test_a_reconstructor_of_words_warms_up_on_a_frozen_translator(corpus, tmp_path, architecture):
    from safetensors.numpy import load_file

    options = SMALL | {
        "architecture": architecture,
        "layers": None,
        "epochs": 1,
        "precision": "fp32",
    }
    options |= {"reconstructor_reads": "words", "reconstructor_hidden": 48}
    weights = []
    for name, epochs in ("short", 1e-9), ("long", 2e-9):
        fidelign.train(
            corpus,
            tmp_path / name,
            reconstruction_epochs=epochs,
            reconstructor_warmup=int(name == "long"),
            **options,
        )
        weights.append(load_file(tmp_path / name / "weights.safetensors"))
    fidelign.train(
        corpus,
        tmp_path / "longer",
        reconstruction_epochs=3e-9,
        reconstructor_warmup=1,
        reconstruction_weight=5,
        **options,
    )
    thawed, frozen, other = *weights, load_file(tmp_path / "longer/weights.safetensors")
    names = [name for name in frozen if name.startswith("encoder")]
    assert all(abs(frozen[name] - other[name]).max() < 1e-5 for name in names)
    assert any(abs(frozen[name] - thawed[name]).max() > 1e-5 for name in names)
    # The search and a forced pass show the reconstructor the same words.
    translator = fidelign.Translator(tmp_path / "long", precision="fp32")
    best = next(translator.stream(["eins zwei"], n_best=1)).candidates[0]
    assert translator.score([("eins zwei", best.text)])[0].log_r == pytest.approx(
        best.log_r, abs=1e-3
    )
    with pytest.raises(fidelign.OptionError, match="keeps the model's reconstructor"):
        fidelign.train(corpus, tmp_path / "m", init=tmp_path / "long", reconstructor_reads="states")


def test_two_processes_learn_what_two_threads_do(corpus, tmp_path, cli):
    arguments = [
        "train",
        corpus,
        "--epochs",
        "4",
        "--batch-tokens",
        "600",
        *SMALL_ARGUMENTS.split(),
    ]
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
    torchrun = (
        f"-m torch.distributed.run --nproc-per-node 2 --master-addr 127.0.0.1 --master-port {port}"
    )
    command = [
        sys.executable,
        *torchrun.split(),
        "-m",
        "--",
        "fidelign",
        *arguments,
        "-o",
        tmp_path / "team",
        "--threads",
        "1",
    ]
    loopback = {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}
    result = subprocess.run(command, capture_output=True, text=True, env=os.environ | loopback)
    assert "2 processes" in result.stderr
    assert result.returncode == 0, result.stderr
    cli(*arguments, "-o", tmp_path / "alone", "--threads", "2")
    torch.testing.assert_close(
        weights(tmp_path / "team"), weights(tmp_path / "alone"), atol=1e-4, rtol=1e-4
    )


def test_training_stops_early_when_the_dev_pairs_get_worse(corpus, toy_pairs, tmp_path):
    (tmp_path / "dev.tsv").write_text(
        "".join(f"{s}\tzebra quilt\n" for s, _ in toy_pairs[:30]), "utf-8"
    )
    report = fidelign.train(
        corpus, tmp_path / "m", dev=tmp_path / "dev.tsv", epochs=12, patience=1, **SMALL
    )
    assert report.translation_stage.stopped_early
    assert report.translation_stage.epochs < 11
    assert report.reconstruction_stage.updates > 0


def test_the_average_of_checkpoints_is_kept_when_it_is_better(corpus, tmp_path, monkeypatch):
    """Noise on the last update's weights makes it so."""
    step = trainer.Optimiser.step

    def spoilt(optimiser, gradient, paces, pool):
        step(optimiser, gradient, paces, pool)
        if paces[0].rate < 0.02 and paces[0].steps > 10:
            optimiser.weights += 0.2 * torch.randn_like(optimiser.weights)

    monkeypatch.setattr(trainer.Optimiser, "step", spoilt)
    torch.manual_seed(0)
    report = fidelign.train(
        corpus, tmp_path / "m", dev=corpus, epochs=8, reconstruction_weight=0, **SMALL
    )
    assert report.curve[-1].averaged
    assert fidelign.Translator(tmp_path / "m").score([("eins zwei", "two one")])[0].log_r is None


def test_fine_tuning_learns_the_new_and_keeps_the_old(toy_model, toy_pairs, tmp_path):
    pairs = [(s, t.replace("one", "uno")) for s, t in toy_pairs[50:450]]
    (tmp_path / "new.tsv").write_text("".join(f"{s}\t{t}\n" for s, t in pairs), "utf-8")
    fidelign.train(tmp_path / "new.tsv", tmp_path / "m", init=toy_model, epochs=8, batch_tokens=150)
    assert fidelign.Translator(tmp_path / "m").translate(["drei eins acht"]) == ["eight uno three"]
    records = (
        json.loads((each / "model.json").read_bytes()) for each in (toy_model, tmp_path / "m")
    )
    assert next(records)["design"] == next(records)["design"]


def test_memory_does_not_grow_with_the_corpus(corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(spool, "_BLOCK", 8)
    monkeypatch.setattr("fidelign.formats.plain.BLOCK", 1 << 16)
    peaks = []
    for size in (100, 6000, 40_000):  # the first run also loads the libraries
        (tmp_path / "c").write_text(
            "".join(f"eins zwei drei {'vier ' * (n % 9)}\n" for n in range(size))
        )
        tracemalloc.start()
        fidelign.train([tmp_path / "c"] * 2, tmp_path / "m", dev=corpus, epochs=1e-4, **SMALL)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.3 * peaks[1]


def test_tuning_finds_the_feature_that_tells_good_candidates_from_bad():
    chance = np.random.default_rng(0)
    features = chance.normal(size=(500, 5, 6)) * 0.3
    matched = np.repeat((10 + 10 * features[..., 3:4]).clip(1, 19).astype(int), 4, 2)
    counts = np.dstack([np.full((500, 5, 2), 20), matched, np.full((500, 5, 4), 20)])
    lists = np.tile(-0.01 * np.arange(5), (500, 1)), features, counts
    fitted = tuning.fit(*lists)
    assert fitted.coverage > 0.1 > tuning.PRIOR.coverage
    plain, tuned = tuning.bleus(*lists, np.array([[0] * 6, fitted]))
    assert min(tuned, tuning.held_out_bleu(*lists)) > plain + 2
