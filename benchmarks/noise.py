"""Making a clean corpus noisy, and measuring how well a score tells the noise."""

import random
import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence

Pair = Sequence[str]
KINDS = (
    "random",
    "random",
    "neighbour",
    "neighbour",
    "cut",
    "extra",
    "language",
    "copy",
    "scrambled",
    "number",
)


def add_noise(
    pairs: Sequence[Pair], share: float, foreign: Sequence[str], chance: random.Random
) -> tuple[list[Pair], list[str]]:
    """The pairs with one side spoilt in a share of them, and the kind of noise in each, if any."""
    noisy, kinds = [], []
    for number, pair in enumerate(pairs):
        kind, side = chance.choice(KINDS) if chance.random() < share else "", chance.randrange(2)
        text = pair[side]
        if kind == "number" and not all(re.search("[1-9]", each) for each in pair):
            kind = "random"
        if kind in ("random", "neighbour"):
            text = (chance.choice(pairs) if kind == "random" else pairs[number - 1])[side]
        elif kind == "cut":
            text = text[: int(len(text) * chance.uniform(0.2, 0.55))].rsplit(" ", 1)[0]
        elif kind == "extra":
            text = " ".join(
                chance.sample(
                    [text, max(chance.sample(pairs, 3), key=lambda each: len(each[side]))[side]], 2
                )
            )
        elif kind == "language":
            text = min(chance.sample(foreign, 5), key=lambda each: abs(len(each) - len(text)))
        elif kind == "copy":
            text = pair[1 - side]
        elif kind == "scrambled":
            text = " ".join("".join(chance.sample(word, len(word))) for word in text.split())
        elif kind == "number":
            text = re.sub("[1-9]", lambda digit: str(int(digit[0]) % 9 + 1), text, count=1)
        noisy.append((pair[0], text) if side else (text, pair[1]))
        kinds.append(kind if text != pair[side] else "")
    return noisy, kinds


def auc(good: Sequence[float], bad: Sequence[float]) -> float:
    """The chance that a good pair scores above a bad one."""
    bad = sorted(bad)
    wins = sum(bisect_left(bad, score) + bisect_right(bad, score) for score in good) / 2
    return wins / max(len(good) * len(bad), 1)
