"""Whether each side's words are explained by the other's, as the rest of the shard has them."""

from concurrent.futures import Executor
from dataclasses import replace

import numpy as np

from fidelign.filtering import kernels
from fidelign.filtering.kernels import LIKENESS, LINKED, MEAN, MET, MOST, ORDERLY
from fidelign.filtering.side import Features, Side
from fidelign.lexical.linking.aligner import Aligner
from fidelign.lexical.linking.arrays import Settings
from fidelign.lexical.ragged import Scores

# The aligner expects a translation. Here a word that is new must say nothing either way.
_DOUBTING = Settings(cognate=0.0, priors=(1.0, 1.0, 1.0))
_COGNATE, _SAME = 0.55, 0.8  # likenesses
_EXPLAINED = 6.0  # odds


def meaning(source: Side, target: Side, pool: Executor) -> tuple[Features, Features]:
    """Each side's features."""
    aligner = Aligner(source.text, target.text, pool, quick=True)
    first, second = (
        each._replace(novelties=np.ones_like(each.novelties)) for each in aligner.model.traits
    )
    model = replace(aligner.model, traits=(first, second), settings=_DOUBTING)
    found = [np.zeros((6, len(side.holders)), np.float32) for side in (source, target)]

    def read(chunk: int) -> None:
        pieces, own = aligner.chunks[chunk].pieces, aligner.own[chunk]
        kernels.sum_up(model.weigh(pieces, own), pieces, own, found[0], found[1])

    list(pool.map(read, range(len(aligner.chunks))))
    return _features(source, found[0]), _features(target, found[1])


def _features(side: Side, found: Scores) -> Features:
    words, is_word = side.sentences.values, side.is_word
    cognate = found[LIKENESS] > _COGNATE
    explained = np.maximum(found[MOST] / (found[MOST] + _EXPLAINED), cognate)
    counts, expected = side.elsewhere(np.ones(len(words))), side.usually(explained)
    surprise = np.log((1.05 - explained) / (1.05 - expected)).clip(0) * is_word
    met = np.maximum((found[MET] / (counts + 0.5)).clip(0, 1), found[LIKENESS] > _SAME)
    absent = (side.usually(met) - met).clip(0) ** 2 * is_word
    unlinked = (side.usually(found[LINKED].clip(0, 1)) - found[LINKED]).clip(0) ** 2 * is_word
    odds = np.log(0.15 + 0.85 * found[MEAN].clip(0, 60) + 20 * cognate * (counts < 30))
    is_name = (1 - side.by_form(str.islower)) * is_word * (counts < 2)
    share = (np.arange(len(words)) - side.sentences.starts[side.holders] + 0.5) / side.sizes[
        side.holders
    ]
    gain = explained - expected
    halves = [side.mean(gain, is_word * part) for part in (share < 0.4, share > 0.6)]
    features = {
        "odds": side.mean(odds, is_word) / 2,
        "total odds": np.arcsinh(side.total(odds * is_word) / 3) / 2,
        "explained": side.mean(explained, is_word),
        "expected": side.mean(expected, is_word),
        "missing": side.mean(surprise, is_word) * 2,
        "total missing": np.log1p(side.total(surprise)),
        "usual partner absent": np.log1p(3 * side.total(absent)),
        "usual link absent": np.log1p(3 * side.total(unlinked)),
        "usual partners": side.mean(met, is_word),
        "worse half": 2 * np.minimum(*halves),
        "linked": side.mean(found[LINKED].clip(0, 1), is_word),
        "orderly": side.mean(found[ORDERLY], is_word),
        "cognates": side.mean(cognate, is_word),
        "strange": side.mean((counts < 2) * (1 - explained), is_word),
        "lost names": np.log1p(side.total(is_name * (1 - explained))) / 2,
    }
    for name in ("odds", "explained", "linked", "orderly"):
        features[f"{name} against the usual"] = features[name] - np.quantile(features[name], 0.65)
    return features
