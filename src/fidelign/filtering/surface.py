"""What shows without knowing a word: lengths, numbers, endings and broken text."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np

from fidelign.filtering.side import Features, Side, Values

_DIGITS = re.compile(r"\d+")
_GROUPED = re.compile(r"(?<=\d)[ ,.'\u00a0\u202f](?=\d{3}(?!\d))")
_MYRIADS = re.compile("[万萬亿億千만억]")  # 150万 is 1.5 million
_HOUR = re.compile(r"\b(\d\d?)(?:[:.]\d\d)? ?p\.? ?m\b", re.IGNORECASE)
# UTF-8 that was read as Latin-1, lost characters, and what only a broken export leaves.
_AFTER = "\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ˜™š›œžŸ"
_BROKEN = re.compile(
    rf"[ÃÂ][{_AFTER}]|[ÄÅÐÑ][{_AFTER}](?<![«»…\xa0ŠŽšž])|[ÐÑ][{_AFTER}][ÐÑ]|â€"
    rf"|[a-z][ÃÅÄ](?: |$)|[ä-é][{_AFTER}]{{2}}[ã-é]"
    r"|[\ufffd\x00-\x08\x0e-\x1f\x80-\x84\x86-\x9f]|[^\W\d]\?{2,}[^\W\d]|\?{4}"
)
_SUSPECT = re.compile(rf"[?ÃÅÄ\ufffd{_AFTER}]")  # each of those has one, or an unprintable
_ENDINGS = {
    mark: kind for kind, marks in enumerate((".。…।", "?？؟", "!！", ":："), 1) for mark in marks
}
_RARE = 3e-5  # a character with no greater share of its side is odd


def surface(side: Side, texts: Sequence[str], others: Sequence[str]) -> Features:
    """One side's features."""
    lengths = (
        np.array([[len(text) - text.count(" ") for text in own] for own in (texts, others)]) + 2.0
    )
    ratios = np.log(lengths[0] / lengths[1])
    ratios -= np.median(ratios)
    spread = np.median(abs(ratios) * np.sqrt(side.sizes + 1)) + 0.1
    words = side.text.words
    shares = Counter("".join(words))
    rare = {
        each
        for each, count in shares.items()
        if count < 2 + _RARE * shares.total() and each < "\u2e80"
    }
    repeats = np.unique(side.holders << 32 | side.sentences.values) >> 32
    return {
        "longer": ratios.clip(0, 2),
        "longer than usual": np.log1p(ratios.clip(0) * np.sqrt(side.sizes + 1) / spread),
        "size": np.log(side.sizes.clip(1, 60)) / 3,
        "letters": side.mean(side.is_word, np.ones(len(side.holders))),
        "odd characters": side.mean(
            side.by_word(lambda word: not rare.isdisjoint(word)), np.ones(len(side.holders))
        ),
        "repeats": 1 - np.bincount(repeats, minlength=len(texts)) / side.sizes.clip(1),
        "broken": np.array(list(map(_breakages, texts))).clip(0, 2) / 2,
        "other ending": np.array(
            [_ending(a) != _ending(b) for a, b in zip(texts, others, strict=True)], float
        ),
    }


def numbers(sources: Sequence[str], targets: Sequence[str]) -> tuple[Features, Features]:
    """Each side's numbers that the other has, and those that it lacks, however they are written."""
    counts = np.zeros((len(sources), 3))
    for pair, texts in enumerate(zip(sources, targets, strict=True)):
        if _DIGITS.search(texts[0]) or _DIGITS.search(texts[1]):
            ways = [
                tuple(map(way, texts))
                for way in (_numbers, lambda text: _numbers(_GROUPED.sub("", text)))
            ]
            if _MYRIADS.search(texts[0] + texts[1]):
                ways.append(
                    tuple(
                        {run.rstrip("0") for run in _numbers(re.sub("[.,]", "", text))}
                        for text in texts
                    )
                )
            own, theirs = min(ways, key=lambda way: len(way[0] ^ way[1]))
            hours = {
                hour
                for text in texts
                for found in _HOUR.findall(text)
                for hour in (found, str(int(found) + 12))
            }
            counts[pair] = len(own - theirs - hours), len(theirs - own - hours), len(own & theirs)

    def features(side: int) -> dict[str, Values]:
        return {
            "lost numbers": np.log1p(counts[:, side]),
            "changed numbers": (counts[:, :2].min(1) > 0) * 1.0,
            "same numbers": np.log1p(counts[:, 2]),
        }

    return features(0), features(1)


def _numbers(text: str) -> set[str]:
    runs = _DIGITS.findall(text)
    if not text.isascii():
        runs = ["".join(str(unicodedata.decimal(digit)) for digit in run) for run in runs]
    return {run.lstrip("0") for run in runs} - {""}


def _breakages(text: str) -> int:
    is_plain = text.isprintable() and not _SUSPECT.search(text)
    return 0 if is_plain else len(_BROKEN.findall(text))


def _ending(text: str) -> int:
    return _ENDINGS.get(text.rstrip("\"'”’»“«)） ")[-1:], 0)
