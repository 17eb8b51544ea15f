"""Print the weights of ``neural/decoding/adequacy.py``, fitted on Multi30k's validation split.

Usage: python scripts/fit_marks.py DATA MODEL... with German-English models of any quality.
"""

import gzip
import random
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from fidelign.neural import storage
from fidelign.neural.batches import Pairs, Sequences
from fidelign.neural.decoding import adequacy
from fidelign.neural.decoding.scoring import read_pairs

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.omissions import delete_phrase, dropped, read_word_lists, words

FALSE_ALARMS = {"dropped": 0.04, "invented": 0.025}  # the share of words, in whole translations
PENALTY = 3.0


def examine(stored, texts):
    """For each pair, each side's words with their evidence."""
    reader, vocabularies = stored.reader, (stored.reader.source, stored.reader.target)
    masked = [reader.masker.mask_pair(*pair) for pair in texts]
    pairs = Pairs(*(Sequences(vocabularies[n].encode([m[n].text for m in masked])) for n in (0, 1)))
    readings = read_pairs(
        stored.model, pairs, ThreadPoolExecutor(1), bool(stored.model.reconstructor)
    )
    for row, reading in enumerate(readings):
        sides = list(map(adequacy.words_of, texts[row], masked[row], vocabularies))
        links = stored.lexicon.links(pairs.source[row], pairs.target[row])
        evidence = adequacy.evidence(reading, links, *sides)
        yield [
            list(zip(side.lowered(), own, strict=True))
            for side, own in zip(sides, evidence, strict=True)
        ]


def regress(name, faulty, sound):
    """Logistic regression by Newton's method, shifted to give the share of false alarms."""
    rows, labels = np.array(faulty + sound), np.repeat([1, 0], [len(faulty), len(sound)])
    weights = np.zeros(rows.shape[1])
    for _ in range(20):
        chances = 1 / (1 + np.exp(-rows @ weights))
        curvature = (rows.T * chances * (1 - chances)) @ rows + PENALTY * np.eye(len(weights))
        weights += np.linalg.solve(curvature, rows.T @ (labels - chances) - PENALTY * weights)
    weights[-1] -= np.quantile(np.array(sound) @ weights, 1 - FALSE_ALARMS[name])
    print(name, weights.round(2).tolist(), f"finds {np.mean(np.array(faulty) @ weights > 0):.1%}")


def main() -> None:
    data, chance = Path(sys.argv[1]), random.Random(0)
    sources, targets = (
        [
            " ".join(line.split())
            for line in gzip.decompress((data / f"translation/multi30k/val.{code}.gz").read_bytes())
            .decode()
            .splitlines()
        ]
        for code in ("de", "en")
    )
    stop_words, dictionary = read_word_lists(data)
    lost, added, sound = [], [], ([], [])
    for model in sys.argv[2:]:
        stored = storage.load(Path(model))
        cuts = [delete_phrase(line, stop_words, chance, least=1) for line in targets]
        extras, padded = [phrase for _, phrase in cuts[1:] + cuts[:1]], []
        for parts, extra in zip(map(str.split, targets), extras, strict=True):
            parts.insert(chance.randrange(len(parts)), extra)
            padded.append(" ".join(parts))
        whole, cut, long = (
            list(examine(stored, list(zip(sources, own, strict=True))))
            for own in (targets, [rest for rest, _ in cuts], padded)
        )
        for n, source in enumerate(sources):
            gone = dropped(source, *cuts[n], dictionary, stop_words)
            new = {*words(extras[n])} - {*words(targets[n])} - stop_words
            lost += [row for word, row in cut[n][0] if word in gone]
            added += [row for word, row in long[n][1] if word in new]
            for side in (0, 1):
                sound[side].extend(row for _, row in whole[n][side])
    regress("dropped", lost, sound[0])
    regress("invented", added, sound[1])


if __name__ == "__main__":
    main()
