"""One pass over a corpus of any size: exact counts, and a sample for all that needs a model."""

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import islice

import numpy as np

from fidelign.filtering.keys import combined, near_keys
from fidelign.jobs.statistics.counting import WordCounts
from fidelign.jobs.statistics.findings import Ratios, SideStats
from fidelign.lexical.ragged import Places
from fidelign.text.language import identify, language_shares

Row = Sequence[str]  # a segment in each language

SAMPLE = 16_000_000  # characters
_PER_ROW = 20  # what a row counts for besides its characters
_BATCH = 2_000_000  # characters
_STEP = 8  # the vocabulary is noted whenever the corpus has grown by this part
_BINS = np.arange(-3, 3.01, 0.125)  # the middles of the histogram's, as log2 of the ratio
_VOTERS, _VOTES = 40, 25  # passages that language_shares looks at; how often it is asked


class Census:
    """The ``sample`` is uniform and in random order, so any start of it is a sample too."""

    def __init__(self, rows: Iterable[Row], width: int) -> None:
        self.words, self.count = [WordCounts() for _ in range(width)], 0
        self._chance, self._limit = np.random.default_rng(0), 1.0
        self._drawn, self._drawn_size = list[tuple[float, int, Row]](), 0
        self._parts: list[list[np.ndarray]] = [
            [np.zeros(0, np.int32)] for _ in range(2 * width + 1)
        ]
        stream, due, size = iter(rows), 1, 1
        while batch := list(islice(stream, min(size, due - self.count))):
            size = _BATCH * len(batch) // self._add(batch) + 1
            if self.count == due:
                due += due // _STEP + 1
                self._merge()
        self._merge()
        self._thin()
        self.sample = [row for _, _, row in self._drawn]
        columns = [np.concatenate(self._parts.pop(0)) for _ in range(2 * width + 1)]
        self._lengths, exact = columns[:width], columns[width:-1]
        filled = [lengths > 0 for lengths in self._lengths]
        self._repeated = [_repeats(keys[own]) for keys, own in zip(exact, filled, strict=True)]
        has_text = np.any(filled, axis=0)
        self.duplicates = _repeats(reduce(combined, exact)[has_text])
        self.near_duplicates = _repeats(columns[-1][has_text]) - self.duplicates

    def texts(self, side: int) -> list[str]:
        """The sample's segments in one language, but for empty ones."""
        return [row[side] for row in self.sample if row[side]]

    def side(self, side: int, language: str | None = None) -> SideStats:
        words, lengths = self.words[side], self._lengths[side]
        texts = self.texts(side)[: _VOTERS * _VOTES]
        votes = [language_shares(texts[n : n + _VOTERS - 1]) for n in range(0, len(texts), _VOTERS)]
        votes = [each for each in votes if each]
        shares = {
            code: round(sum(each.get(code, 0) for each in votes) / len(votes), 3)
            for code in sorted({code for each in votes for code in each})
        }
        shares = dict(sorted(shares.items(), key=lambda each: -each[1]))
        return SideStats(
            language or next(iter(shares), None) or (identify(texts) if texts else "und"),
            shares,
            int(lengths.sum()),
            words.total,
            len(words.counts),
            int((words.counts == 1).sum()),
            int((lengths == 0).sum()),
            self._repeated[side],
            words.growth,
        )

    def ratios(self) -> Ratios | None:
        """Of the pairs that have both sides."""
        whole = np.all(self._lengths, axis=0)
        if len(self._lengths) == 1 or not whole.any():
            return None
        ratios = self._lengths[1][whole] / self._lengths[0][whole]
        low, median, high = np.percentile(ratios, [5, 50, 95]).tolist()
        extreme = int(((ratios > 2 * median) | (ratios < median / 2)).sum())
        bins = np.searchsorted(2 ** ((_BINS[1:] + _BINS[:-1]) / 2), ratios)
        counts = np.bincount(bins, minlength=len(_BINS)).tolist()
        histogram = list(zip((2**_BINS).round(3).tolist(), counts, strict=True))
        return Ratios(median, low, high, extreme, histogram)

    def _add(self, batch: list[Row]) -> int:
        """Returns its size."""
        sides = [[row[side] for row in batch] for side in range(len(self.words))]
        lengths = [np.fromiter(map(len, texts), np.int32) for texts in sides]
        exact = [np.fromiter(map(hash, texts), np.int64) for texts in sides]
        columns: list[np.ndarray] = [*lengths, *exact, reduce(combined, map(near_keys, sides))]
        for parts, part in zip(self._parts, columns, strict=True):
            parts.append(part)
        for words, texts in zip(self.words, sides, strict=True):
            words.add(texts)
        self.count += len(batch)
        draws, sizes = self._chance.random(len(batch)), np.sum(lengths, axis=0) + _PER_ROW
        for n in np.flatnonzero(draws < self._limit).tolist():
            self._drawn.append((float(draws[n]), int(sizes[n]), batch[n]))
            self._drawn_size += int(sizes[n])
        if self._drawn_size > 1.5 * SAMPLE:
            self._thin()
        return int(sizes.sum())

    def _merge(self) -> None:
        for words in self.words:
            words.merge()

    def _thin(self) -> None:
        """Keep the rows with the lowest draws."""
        self._drawn.sort(key=lambda each: each[0])
        while self._drawn_size > SAMPLE and len(self._drawn) > 1:
            self._limit, size, _ = self._drawn.pop()
            self._drawn_size -= size


def _repeats(keys: Places) -> int:
    keys.sort()
    return int((keys[1:] == keys[:-1]).sum())
