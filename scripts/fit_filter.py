"""Fit the filter's network on ParaCrawl's German and Czech labels, and on clean text made noisy.

The scores that are printed come from networks that were not shown that set.
"""

import argparse
import random
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
from judges import Remembering, fit_judge, lines, store

from fidelign.filtering import evidence, keys

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.noise import add_noise, auc

WEIGHTS = Path(evidence.__file__).with_name("weights.json")
DECAY = 1e-3
LABELS = {
    "V": (1, 1),
    "F": (1, 1),
    "MT": (1, 0.2),
    "E": (1, 0.05),
    "T": (1, 0.05),
    "A": (0, 1),
    "L": (0, 1),
}  # good, weight
CLEAN = [  # files, languages, and sizes
    ("translation/multi30k/train.{}.gz", "en de", "en de", (300, 2000, 20_000)),
    ("words/hansards-en-fr/train.{}.gz", "src tgt", "en fr", (60, 3000, 40_000)),
    ("translation/ted/train.{}.gz", "en zh", "en zh", (1000, 15_000)),
    *(
        (f"words/xlwa-en-{code}/train.{{}}.gz", "src tgt", f"en {code}", (size,))
        for code, size in (("bg", 1000), ("hu", 1000), ("da", 200), ("sl", 30))
    ),
]
MOST, ENCODED = 2500, 1000  # pairs of a set that are fitted on; of those with an encoder
MADE_UP = 0.25  # the weight of a pair in such a set


class Sample(NamedTuple):
    name: str
    rows: np.ndarray  # [way round, pair, feature]
    labels: np.ndarray
    weights: np.ndarray


def sets(data):
    """Names, languages, pairs, and for each pair whether it is good and how much it counts."""
    for code in ("de", "cs"):
        rows = [line.split("\t") for line in lines(data / f"filtering/paracrawl-v3.en-{code}.tsv")]
        yield (
            f"paracrawl-{code}",
            ("en", code),
            [row[:2] for row in rows],
            [LABELS[row[2]] for row in rows],
        )
    foreign = lines(data / "words/xlwa-en-it/train.tgt.gz") + lines(
        data / "words/xlwa-en-pt/train.tgt.gz"
    )
    for pattern, ends, languages, sizes in CLEAN:
        pairs = list(zip(*(lines(data / pattern.format(end)) for end in ends.split()), strict=True))
        for size in sizes:
            chance = random.Random(size)
            noisy, kinds = add_noise(pairs[-size:], chance.choice([0.1, 0.2, 0.3]), foreign, chance)
            labels = [(not kind, MADE_UP) for kind in kinds]
            yield f"{pattern.split('/')[1]} {size}", tuple(languages.split()), noisy, labels


def sample(name, languages, pairs, labels, pool, encoder):
    near = keys.combined(*(keys.near_keys(side) for side in zip(*pairs, strict=True)))
    found = evidence.gather_evidence(pairs, near, languages, pool, encoder)
    rows = np.array([found.rows(turned)[:MOST] for turned in (False, True)])
    return Sample(name, rows, *np.array(labels[:MOST], float).T)


def fit(own):
    rows = np.concatenate([way for each in own for way in each.rows])
    labels, weights = (np.concatenate([np.tile(each[n], 2) for each in own]) for n in (2, 3))
    return fit_judge(rows, labels, weights / weights.mean(), 0, DECAY)


def report(own):
    for held_out in sorted({each.name.split()[0] for each in own}):
        judge = fit([each for each in own if not each.name.startswith(held_out)])
        for name, rows, labels, weights in (each for each in own if each.name.startswith(held_out)):
            odds, counted = (
                (judge.odds(rows[0]) + judge.odds(rows[1])) / 2,
                weights == weights.max(),
            )
            good, bad = odds[counted & (labels == 1)], odds[counted & (labels == 0)]
            shares = f"removed {(bad < 0).mean():.1%}, lost {(good < 0).mean():.1%}"
            print(f"{name}: AUC {auc(good, bad):.3f}, {shares}")


def samples(data):
    encoder, found = Remembering(1.0), {"plain": [], "encoded": []}
    with ThreadPoolExecutor() as pool:
        for each in sets(data):
            found["plain"].append(sample(*each, pool, None))
            if len(each[2]) <= ENCODED or each[0].startswith("paracrawl"):
                found["encoded"].append(sample(*each, pool, encoder))
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    found = samples(parser.parse_args().data)
    for kind, own in found.items():
        print(kind)
        report(own)
    store({kind: fit(own) for kind, own in found.items()}, WEIGHTS)


if __name__ == "__main__":
    main()
