"""Print a loaded decoder's output pieces for each CPU second, on test.de in the current folder.

CTranslate2 cannot run Fidelign's position biases. It gets a Transformer of the same sizes with
random weights, and each batch is made to end at the mean length of Fidelign's last output for it.
"""

import json
import sys
import time
from dataclasses import replace
from pathlib import Path

_BATCH = 32
_WARM_UP = 100  # lines


def run_fidelign(model: str, beam: str, precision: str, way: str) -> float:
    """From raw text to raw text."""
    import sentencepiece

    import fidelign
    from fidelign.neural.training.tuning import PRIOR

    lines = Path("test.de").read_text("utf-8").splitlines()
    translator = fidelign.Translator(model, precision=precision, threads=1)
    # Tuning may have set the weights to zero, which would make reranking free.
    neural = translator._engine().translator
    neural._stored = replace(neural._stored, ranking=PRIOR)
    options = {"beam": int(beam), "rerank": way == "reranked"}
    translator.translate(lines[:_WARM_UP], **options)
    started = time.process_time()
    found = translator.translate(lines, **options)
    seconds = time.process_time() - started
    Path("test.out").write_text("\n".join(found) + "\n", "utf-8")
    source, target = (
        sentencepiece.SentencePieceProcessor(f"{model}/{side}.vocabulary").encode(
            text, add_eos=True
        )
        for side, text in (("source", lines), ("target", found))
    )
    Path("pieces.json").write_text(json.dumps([*zip(source, target, strict=True)]))
    return sum(map(len, target)) / seconds


def run_ctranslate2(model: str, beam: str) -> float:
    """From pieces to pieces."""
    import ctranslate2

    _write_random_model(json.loads(Path(model, "model.json").read_bytes())["design"])
    translator = ctranslate2.Translator("ct2", compute_type="int8", intra_threads=1)
    pairs = sorted(json.loads(Path("pieces.json").read_bytes()), key=lambda pair: len(pair[0]))

    def translate(batch: list) -> int:
        length = round(sum(len(target) for _, target in batch) / len(batch))
        sources = [[str(max(piece, 3)) for piece in source] for source, _ in batch]
        limits = {"min_decoding_length": length, "max_decoding_length": length}
        results = translator.translate_batch(sources, beam_size=int(beam), **limits)
        return sum(len(each.hypotheses[0]) for each in results)

    translate(pairs[:_BATCH])
    started = time.process_time()
    pieces = sum(translate(pairs[at : at + _BATCH]) for at in range(0, len(pairs), _BATCH))
    return pieces / (time.process_time() - started)


def _write_random_model(design: dict) -> None:
    import numpy as np
    from ctranslate2.specs import TransformerSpec

    width, hidden, chance = design["width"], design["hidden"], np.random.default_rng(0)
    spec = TransformerSpec.from_config(design["layers"], width // 32)

    def fill(linears: list, *shapes: tuple[int, int]) -> None:
        for linear, shape in zip(linears, shapes, strict=True):
            linear.weight = chance.normal(0, 0.05, shape).astype(np.float32)

    norms = [spec.encoder.layer_norm, spec.decoder.layer_norm]
    for layer in (*spec.encoder.layer, *spec.decoder.layer):
        fill(layer.self_attention.linear, (3 * width, width), (width, width))
        fill([layer.ffn.linear_0, layer.ffn.linear_1], (hidden, width), (width, hidden))
        norms += layer.self_attention.layer_norm, layer.ffn.layer_norm
    for layer in spec.decoder.layer:
        fill(layer.attention.linear, (width, width), (2 * width, width), (width, width))
        norms.append(layer.attention.layer_norm)
    for norm in norms:
        norm.gamma, norm.beta = np.ones(width, np.float32), np.zeros(width, np.float32)
    sizes = design["source_pieces"], design["target_pieces"], design["target_pieces"]
    tables = [*spec.encoder.embeddings, spec.decoder.embeddings, spec.decoder.projection]
    fill(tables, *((size, width) for size in sizes))
    source, target = (["<unk>", "<s>", "</s>", *map(str, range(3, size))] for size in sizes[:2])
    spec.register_source_vocabulary(source)
    spec.register_target_vocabulary(target)
    spec.validate()
    spec.optimize(quantization="int8")
    Path("ct2").mkdir(exist_ok=True)
    spec.save("ct2")


if __name__ == "__main__":
    sys.path.pop(0)  # this folder's modules are not the libraries of the same names
    print({"fidelign": run_fidelign, "ctranslate2": run_ctranslate2}[sys.argv[1]](*sys.argv[2:]))
