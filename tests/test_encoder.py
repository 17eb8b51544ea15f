"""The encoder, on tiny models that transformers makes and runs."""

import pytest
import torch
import transformers
from texts import DICTIONARY, WORDS, beads_of, made_up, recall, word_pairs
from tokenizers import BertWordPieceTokenizer

import fidelign
from fidelign.encoder.model import Encoder
from fidelign.encoder.neighbours import likely_translations
from fidelign.hardware import int8
from fidelign.options.runtime import RuntimeOptions

VOCABULARY = [
    "[UNK]",
    "[PAD]",
    "[CLS]",
    "[SEP]",
    ".",
    "。",
    *WORDS,
    *(sign for _, sign in DICTIONARY),
]
SIZES = {"hidden_size": 64, "num_hidden_layers": 3, "num_attention_heads": 4}


def make_model(folder, family, spread):
    """A model whose table gives a made-up word and its ideograph nearly one vector."""
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(
        family, vocab_size=len(VOCABULARY), pad_token_id=1, initializer_range=spread, **SIZES
    )
    config.intermediate_size = config.hidden_dim = 128
    model = transformers.AutoModelForMaskedLM.from_config(config).eval().requires_grad_(False)
    for name, values in model.named_parameters():
        if "bias" in name or "norm" in name.lower():
            values += 0.1 * torch.randn_like(values)
    table = model.get_input_embeddings().weight.normal_()
    table[-400:] = table[-800:-400] + 0.3 * table[-400:]
    model.save_pretrained(folder)
    numbers = {token: number for number, token in enumerate(VOCABULARY)}
    BertWordPieceTokenizer(numbers).save(str(folder / "tokenizer.json"))
    return model


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("encoder")
    make_model(path, "bert", 0.02)
    return path


@pytest.mark.parametrize("family", ["bert", "xlm-roberta", "distilbert"])
@pytest.mark.parametrize(("quantised", "tolerance"), [(False, 1e-4), (True, 0.25)])
def test_vectors_are_transformers_second_of_three_layers(
    tmp_path, monkeypatch, family, quantised, tolerance
):
    model = make_model(tmp_path, family, 0.15)
    if not quantised:
        monkeypatch.setattr(int8, "is_available", lambda: False)
    sentences = [WORDS[:9], WORDS[20:23]]
    found = Encoder(str(tmp_path), RuntimeOptions(device="cpu")).encode(
        [" ".join(s) for s in sentences]
    )
    expected = []
    for words in sentences:
        ids = torch.tensor([[2, *map(VOCABULARY.index, words), 3]])
        expected.append(model(ids, output_hidden_states=True).hidden_states[2][0, 1:-1])
    torch.testing.assert_close(found.vectors, torch.cat(expected), atol=tolerance, rtol=0)
    assert found.bounds[1].tolist() == [[0, 5], [6, 11], [12, 17]]


def test_the_table_gives_a_dictionary(folder):
    entries = likely_translations(Encoder(str(folder), RuntimeOptions()), *made_up(40)[:2])
    entries = {(word.lower(), sign) for word, sign in entries}
    assert len(entries & set(DICTIONARY)) > max(100, 0.9 * len(entries))


def test_an_encoder_aligns_texts_too_short_to_learn_from(folder):
    pairs = [made_up(12, seed) for seed in range(8)]
    plain, helped = (
        sum(recall(*beads_of(pair, encoder=own, assume_related=True), pair[2]) for pair in pairs)
        / 8
        for own in (None, Encoder(str(folder), RuntimeOptions()))
    )
    assert helped > max(0.97, plain + 0.1)


def test_odd_sentences_do_not_stop_it(folder):
    encoder = Encoder(str(folder), RuntimeOptions())
    for pair in (
        (["\u200b"], ["\u200b", "\x00"]),
        (["word " * 50_000, "?"], ["一", "。", "丁" * 9000]),
    ):
        [beads] = beads_of(pair, encoder=encoder)
        assert sorted(n for bead in beads for n in bead.target) == list(range(len(pair[1])))


def test_the_command_takes_a_folder(cli, example, folder):
    status, out, err = cli("align", example / "de", example / "en", "--encoder", folder)
    assert status == 0
    assert "2 layers" in err
    assert "Die Fähre\tThe ferry" in out


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        (None, "config.json"),
        ('{"model_type": "gpt2"}', "it is a gpt2"),
        ('{"model_type": "bert"}', "tokenizer.json"),
    ],
)
def test_a_folder_that_is_no_encoder_gets_one_line(cli, example, tmp_path, config, cause):
    if config:
        (tmp_path / "config.json").write_text(config)
    status, _, err = cli("align", example / "de", example / "en", "--encoder", tmp_path)
    assert (status, err.count("\n")) == (1, 1)
    assert cause in err


def test_an_encoder_links_words_that_a_corpus_is_too_small_to_teach(folder, tmp_path):
    pairs = [*word_pairs(4), ("\u200b x " * 100, "一", [])]
    (tmp_path / "c.tsv").write_text("".join(f"{s}\t{t}\n" for s, t, _ in pairs), "utf-8")
    plain, helped = (
        [
            set(each.links)
            for each in fidelign.words(tmp_path / "c.tsv", tokenized=True, encoder=own)
        ]
        for own in (None, folder)
    )
    assert helped[:4] == [set(pair[2]) for pair in pairs[:4]] != plain[:4]


def test_an_encoder_finds_misaligned_pairs_in_such_a_corpus(folder, tmp_path):
    pairs = [pair[:2] for pair in word_pairs(12)]
    pairs += [
        (" ".join(WORDS[300:308]), " ".join(sign for _, sign in DICTIONARY[200:208])),
        ("x", ""),
    ]
    (tmp_path / "c.tsv").write_text("".join(f"{s}\t{t}\n" for s, t in pairs), "utf-8")
    scores = fidelign.filter(tmp_path / "c.tsv", encoder=folder, langs=("qaa", "qab")).scores
    assert scores[12] < min(0.5, *scores[:12])
