"""Table 2: a model's scores against professionals' ratings of other systems' translations."""

import gzip
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import fidelign
from benchmarks.paper.runs import Lab, table


def sections(lab: Lab, models: dict[str, Path]) -> Iterator[str]:
    """Ratings are penalties, and are negated here, so that a good score correlates positively."""
    for name in ("mqm-ted", "mqm-wmt23"):
        with gzip.open(
            lab.data / f"adequacy/{name}.zh-en.tsv.gz", "rt", encoding="utf-8", newline="\n"
        ) as stream:
            head, *cells = (line.rstrip("\n").split("\t") for line in stream)
        rows = [dict(zip(head, own, strict=True)) for own in cells]
        pairs = [(row["source"], row["translation"]) for row in rows]
        ratings = {
            key: -np.array([float(row[key]) for row in rows])
            for key in ("accuracy", "fluency", "omission")
        }
        segments = defaultdict(list)
        for number, row in enumerate(rows):
            segments[row["doc"], row["segment"]].append(number)
        groups = list(map(np.array, segments.values()))
        lengths = np.array([[len(source), len(target.split())] for source, target in pairs])
        scores = {"Length: the longer": lengths[:, 1], "Length: the shorter": -lengths[:, 1]}
        for label, model in models.items():
            found = np.array([each[:3] for each in fidelign.Translator(model).score(pairs)])
            scores[f"{label}: log R a character"] = found[:, 2] / lengths[:, 0]
            scores[f"{label}: log P a word"] = found[:, 1] / np.maximum(lengths[:, 1], 1)
            scores[f"{label}: adequacy"] = found[:, 0]
        lines = []
        for label, own in scores.items():
            figures = [np.corrcoef(own, ratings[key])[0, 1] for key in ("accuracy", "fluency")]
            figures += [
                np.corrcoef(_centred(own, groups), _centred(ratings[key], groups))[0, 1]
                for key in ("accuracy", "fluency")
            ]
            figures.append(_auc(own, ratings["omission"] < 0, groups))
            lines.append([label, *(f"{each:.3f}" for each in figures)])
        titles = (
            "Score",
            "Accuracy",
            "Fluency",
            "Accuracy, within segments",
            "Fluency, within",
            "Omissions' AUC",
        )
        yield table(f"Table 2: Pearson's correlation on {name}", titles, lines)


def _centred(values: np.ndarray, groups: list[np.ndarray]) -> np.ndarray:
    return np.concatenate([values[own] - values[own].mean() for own in groups])


def _auc(scores: np.ndarray, omits: np.ndarray, groups: list[np.ndarray]) -> float:
    """Of two translations of a segment, how often the one with no omission scores higher."""
    gaps = [np.subtract.outer(scores[own[~omits[own]]], scores[own[omits[own]]]) for own in groups]
    return float(np.sign(np.concatenate([each.ravel() for each in gaps])).mean() / 2 + 0.5)
