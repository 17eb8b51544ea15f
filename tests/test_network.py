"""The model and the search, on small random weights."""

from itertools import product

import pytest
import torch
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from fidelign.neural.dropout import NO_DROPOUT, Dropout
from fidelign.neural.model import Model
from fidelign.neural.ranking import Ranking, reconstruction_scores
from fidelign.neural.recurrent import Encoder
from fidelign.neural.rnnsearch import Shape
from fidelign.neural.search import Hypothesis, beam_search
from fidelign.neural.subwords import END, PAD

SOURCES = [[3, 4, 5, 6, 7, 8, END], [5, END], [8, 3, 3, END]]
TARGETS = [[3, END], [4, 5, 3, 3, 5, END], [5, 4, END]]
WORDS = (3, 4, 5)


@pytest.fixture
def model():
    torch.manual_seed(1)
    return Model(Shape(9, 6, embedding=8, encoder=5, decoder=7, attention=6))


def batch(*sequences):
    return pad_sequence([torch.tensor(each) for each in sequences], True, PAD)


def alone(model, source, target):
    return [score.item() for score in model.scores(batch(source), batch(target))]


def test_the_encoder_equals_torch_s_bidirectional_gru():
    encoder, reference = Encoder(4, 3), torch.nn.GRU(4, 3, bidirectional=True)
    for unit, suffix in ((encoder.rightward, "l0"), (encoder.leftward, "l0_reverse")):
        getattr(reference, f"weight_ih_{suffix}").data = unit.input.weight.data
        getattr(reference, f"bias_ih_{suffix}").data = unit.input.bias.data
        getattr(reference, f"weight_hh_{suffix}").data = unit.state.weight.data
        getattr(reference, f"bias_hh_{suffix}").data.zero_()
    embedded, lengths = torch.randn(3, 5, 4), torch.tensor([5, 2, 3])
    annotations = encoder(embedded, torch.arange(5) < lengths[:, None])
    for row, length in enumerate(lengths):
        torch.testing.assert_close(annotations[row, :length], reference(embedded[row, :length])[0])


def test_attention_is_bahdanau_s(model):
    state, attention = model.network.start(batch(SOURCES[0])), model.network.decoder.attention
    inner = (attention.key(state.memory[0]) + attention.query(state.hidden)) / 2
    weights = (inner.tanh() @ (attention.energy / 2)).softmax(0)
    torch.testing.assert_close(attention(state.hidden, state)[0], weights @ state.memory[0])


def test_stepwise_decoding_equals_the_teacher_forced_pass(model):
    source, target = batch(*SOURCES), batch(*TARGETS)
    forced = model.network.force(source, target)
    state, previous = model.network.start(source), torch.full((3,), PAD)
    for position in range(target.shape[1]):
        log_p, states, state = model.network.step(state, previous)
        torch.testing.assert_close(states, forced.states[:, position])
        torch.testing.assert_close(log_p, model.network.softmax(forced.readout[:, position]))
        previous = target[:, position]


def test_padding_and_batch_mates_change_no_score(model):
    source, target = (
        functional.pad(batch(*side), (0, 3), value=PAD) for side in (SOURCES, TARGETS)
    )
    together = torch.stack(model.scores(source, target), 1).tolist()
    for scores, pair in zip(together, zip(SOURCES, TARGETS, strict=True), strict=True):
        assert scores == pytest.approx(alone(model, *pair), abs=1e-4)


def test_log_r_s_gradient_reaches_the_decoder_and_the_encoder(model):
    model.scores(batch(*SOURCES), batch(*TARGETS))[1].sum().backward()
    untouched = {n for n, p in model.named_parameters() if p.grad is None or not p.grad.any()}
    # The reconstructor reads the decoder's states, not what it makes of them.
    assert untouched == {
        "network.decoder.readout.weight",
        "network.decoder.readout.bias",
        "network.softmax.bias",
    }


def test_the_reconstructor_reads_the_encoder_s_embeddings(model):
    states, mask = torch.randn(1, 4, 7), torch.ones(1, 4, dtype=torch.bool)
    model.log_r(batch(SOURCES[0]), states, mask).backward()
    touched = [name for name, p in model.network.named_parameters() if p.grad is not None]
    assert touched == ["source_embedding.table"]


@pytest.mark.parametrize("weight", [0.0, 0.3, 1.0])
def test_the_loss_is_log_p_plus_lambda_log_r(model, weight):
    source, target = batch(*SOURCES), batch(*TARGETS)
    log_p, log_r = model.scores(source, target)
    loss = model.loss(source, target, weight, NO_DROPOUT, smoothing=0.0)
    torch.testing.assert_close(loss, -(log_p + weight * log_r).sum())


def test_the_fused_loss_equals_torch_s(model):
    softmax = model.network.softmax
    readout, pieces = torch.randn(40, 30, 8, requires_grad=True), torch.randint(0, 6, (40, 30))
    logits = (readout @ softmax.table.T + softmax.bias).transpose(1, 2)
    expected = functional.cross_entropy(
        logits, pieces, ignore_index=PAD, reduction="sum", label_smoothing=0.1
    )
    found = softmax.loss(readout, pieces, 0.1)
    inputs = [readout, softmax.table, softmax.bias]
    torch.testing.assert_close(found, expected, rtol=1e-5, atol=1e-3)
    gradients = (torch.autograd.grad(3 * loss, inputs) for loss in (found, expected))
    torch.testing.assert_close(*gradients, rtol=1e-4, atol=1e-3)


def test_bf16_gives_nearly_the_same_gradient(model):
    def gradient(bf16):
        with torch.autocast("cpu", torch.bfloat16, enabled=bf16):
            loss = model.loss(batch(*SOURCES), batch(*TARGETS), 1.0, NO_DROPOUT, 0.1)
        return torch.cat([g.flatten() for g in torch.autograd.grad(loss, list(model.parameters()))])

    assert 0 < (gradient(True) - gradient(False)).norm() < 0.05 * gradient(False).norm()


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_dropout_drops_its_share_and_keeps_the_mean(dtype):
    kept = Dropout(0.25, torch.Generator().manual_seed(0))(torch.ones(50_000, 8, dtype=dtype))
    assert (kept == 0).float().mean(0).tolist() == pytest.approx([0.25] * 8, abs=0.01)
    assert kept.float().mean().item() == pytest.approx(1, abs=0.01)


def plain_beam_search(model, source, beam, limit):
    live, finished = [[]], []
    while live:
        choices = [END] if len(live[0]) + 1 == limit else [*WORDS, END] if live[0] else WORDS
        extended = [[*pieces, piece] for pieces in live for piece in choices]
        extended.sort(key=lambda pieces: -alone(model, source, pieces)[0])
        best = extended[: beam - len(finished)]
        finished += [pieces for pieces in best if pieces[-1] == END]
        live = [pieces for pieces in best if pieces[-1] != END]
    return finished


@pytest.mark.parametrize("beam", [1, 2, 5])
@torch.no_grad()
def test_batched_search_equals_a_plain_one(model, beam):
    limits = [7, 3, 5]
    found = beam_search(model.network, batch(*SOURCES), beam, torch.tensor(limits))
    for hypotheses, source, limit in zip(found, SOURCES, limits, strict=True):
        assert [h.pieces for h in hypotheses] == plain_beam_search(model, source, beam, limit)


@torch.no_grad()
def test_a_wide_beam_finds_every_translation_with_its_true_scores(model):
    source = batch(*SOURCES)
    found = beam_search(model.network, source, 1000, torch.tensor([4, 3, 4]))
    log_r = reconstruction_scores(model, source, found)
    everything = [[*words, END] for size in (1, 2, 3) for words in product(WORDS, repeat=size)]
    assert sorted(hypothesis.pieces for hypothesis in found[0]) == sorted(everything)
    for pieces, hypotheses, scores in zip(SOURCES, found, log_r, strict=True):
        for hypothesis, score in zip(hypotheses, scores, strict=True):
            expected = alone(model, pieces, hypothesis.pieces)
            assert [hypothesis.log_p, score] == pytest.approx(expected, abs=1e-4)


def test_reconstruction_can_overrule_likelihood():
    fluent, adequate = (Hypothesis([3, END], torch.empty(0), log_p) for log_p in (-1.0, -1.2))
    assert Ranking(0.0).best([fluent, adequate], [-20, -2], 4) is fluent
    assert Ranking().best([fluent, adequate], [-20, -2], 4) is adequate
