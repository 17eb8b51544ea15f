"""Fit the network that chooses word links, on the development sets in DATA/words.

Each set is aligned in both directions, with more and less training text, and with a model that
has not seen it. The scores that are printed come from networks that were not shown that set.
"""

import argparse
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
from judges import Remembering, fit_judge, lines, store

from fidelign.formats.pharaoh import read_links
from fidelign.lexical.corpus import number_pairs
from fidelign.lexical.linking import choice
from fidelign.lexical.linking.aligner import Aligner
from fidelign.lexical.linking.training import Chunk

WEIGHTS = Path(choice.__file__).with_name("weights.json")
DECAY = 3e-4
THRESHOLDS = {"plain": 0.2, "encoded": 0.45}  # log-odds
CAUTIOUS = 3  # times that a set counts if it tells sure links from possible ones: there are few
SIZES = (250, 1200, 10_000, 250_000)  # training pairs


class Sample(NamedTuple):
    name: str
    rows: np.ndarray
    sure: np.ndarray
    possible: np.ndarray
    total: int  # sure links, whether they are candidates or not


def samples(folder, encoder, pool):
    """For each kind of network, a sample of each way to align this set."""
    gold = list(read_links(folder / "dev.gold"))
    for ends in (("src", "tgt"), ("tgt", "src")):
        dev, train = (
            list(zip(*(lines(folder / name.format(end)) for end in ends), strict=True))
            for name in ("dev.{}", "train.{}.gz")
        )
        sizes = sorted({min(size, len(train)) for size in SIZES})
        for size, seen in [*((size, True) for size in sizes), (sizes[-1], False)]:
            learnt = None if seen else Aligner(*number_pairs(train[:size], True), pool).learnt
            aligner = Aligner(*number_pairs(dev + train[:size] * seen, True), pool, 0, learnt)
            name = f"{folder.name} {size}{'' if seen else ' unseen'}"
            for kind, own in (("plain", None), ("encoded", encoder)):
                yield kind, describe(name, aligner, gold, ends[0] == "tgt", own)


def describe(name, aligner, gold, turned, encoder):
    rows, labels = [], []
    for number, (pieces, sentences) in enumerate(aligner.chunks):
        if not (kept := np.searchsorted(sentences, len(gold))):
            break
        pieces = pieces._replace(spans=pieces.spans[:kept], cells=pieces.cells[: kept + 1])
        aligner.chunks[number] = Chunk(pieces, sentences[:kept])
        cells, own = choice.Chooser(aligner.model, "both").describe(
            aligner.cells(number, encoder), pieces
        )
        rows.append(own.copy())
        for cell, piece in zip(
            cells, np.searchsorted(pieces.cells, cells, "right") - 1, strict=True
        ):
            link = divmod(cell - pieces.cells[piece], np.ptp(pieces.spans[piece, 2:]))
            labels.append([link[:: -1 if turned else 1] in each for each in gold[sentences[piece]]])
    return Sample(name, np.vstack(rows), *np.array(labels).T, sum(len(sure) for sure, _ in gold))


def fit(own, threshold):
    """A link that is only possible counts for it, but a fifth as much as a sure one."""
    own = own + [each for each in own if (each.possible > each.sure).any()] * (CAUTIOUS - 1)
    rows, sure, possible = (np.concatenate([each[n] for each in own]) for n in (1, 2, 3))
    return fit_judge(rows, possible, np.where(possible & ~sure, 0.2, 1), threshold, DECAY)


def report(own, threshold):
    for held_out in sorted({each.name.split()[0] for each in own}):
        judge = fit([each for each in own if not each.name.startswith(held_out)], threshold)
        scores = {}
        for each in (each for each in own if each.name.startswith(held_out)):
            found = judge.odds(each.rows) > 0
            hits = (found & each.sure).sum() + (found & each.possible).sum()
            scores.setdefault(each.name.partition(" ")[2], []).append(
                1 - hits / (found.sum() + each.total)
            )
        print(held_out, *(f"| {name}: {np.mean(values):.1%}" for name, values in scores.items()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    encoder, found = Remembering(), {"plain": [], "encoded": []}
    with ThreadPoolExecutor() as pool:
        for gold in sorted(parser.parse_args().data.glob("words/*/dev.gold")):
            for kind, sample in samples(gold.parent, encoder, pool):
                found[kind].append(sample)
    for kind, own in found.items():
        print(kind)
        report(own, THRESHOLDS[kind])
    store({kind: fit(own, THRESHOLDS[kind]) for kind, own in found.items()}, WEIGHTS)


if __name__ == "__main__":
    main()
