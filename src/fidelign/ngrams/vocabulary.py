"""Numbering the words of UTF-8 text, with no Python object for any of them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fidelign.core.compilation import kernel
from fidelign.ngrams.grams import END, START, UNKNOWN, Bytes, Ids, Places

_SLOT = np.dtype([("key", np.int64), ("word", np.int32), ("length", np.int32)])
_MIX = 0x2545F4914F6CDD1D  # a large odd multiplier, for hashing
_SPACE, _NEWLINE = b" \n"
_FULL = -1


class Vocabulary:
    """Word n is ``spellings[starts[n]:starts[n + 1]]``, with a space after it."""

    def __init__(self) -> None:
        self._refill(b"<unk> <s> </s> ", 1 << 12, 1 << 16)

    def __len__(self) -> int:
        """One more than the highest number."""
        return int(self._size[0])

    def words(self, text: bytes | Bytes, learn: bool = False) -> Ids:
        """The numbers of words that each have a space after them."""
        return self._number(text, False, learn)[0]

    def sentences(self, text: bytes, learn: bool = False) -> tuple[Ids, Places]:
        """Lines that each end in a newline, between START and END, and where each one starts.

        Any ASCII white space parts words. The text's own <s> and </s> are passed over.
        """
        return self._number(text, True, learn)

    def spelling(self, word: int) -> str:
        return self.spellings[self.starts[word] : self.starts[word + 1] - 1].tobytes().decode()

    def _number(self, text: bytes | Bytes, lines: bool, learn: bool) -> tuple[Ids, Places]:
        data = np.frombuffer(text, np.uint8)
        data.flags.writeable = False  # so that the kernel is compiled for one type only
        count = np.count_nonzero(data == _NEWLINE) if lines else 0
        ids, starts = np.empty(len(data) // 2 + 2 * count + 1, np.int32), np.zeros(count + 1, int)
        while True:
            tables = self._slots, self.spellings, self.starts, self._size
            if (used := _number(data, lines, learn, *tables, ids, starts)) != _FULL:
                return ids[:used].copy(), starts
            known = self.spellings[: self.starts[len(self)]]
            slots = len(self._slots) * (4 if len(self) == len(self.starts) - 1 else 1)
            self._refill(known, slots, 2 * len(known) + len(data))

    def _refill(self, known: bytes | Bytes, slots: int, room: int) -> None:
        self._slots, self._size = np.zeros(slots, _SLOT), np.ones(1, np.int64)
        self.spellings, self.starts = np.empty(room, np.uint8), np.zeros(slots // 2, np.int64)
        self.words(known, learn=True)


@kernel()
def _number(
    data: Bytes,
    lines: bool,
    learn: bool,
    slots: NDArray[Any],
    spellings: Bytes,
    starts: Places,
    size: Places,
    ids: Ids,
    line_starts: Places,
) -> int:
    mask, used, line, key, length = len(slots) - 1, 1 if lines else 0, 0, 0, 0
    ids[0] = START
    for at in range(len(data)):
        byte = int(data[at])
        if byte > _SPACE or not (byte == _SPACE or (lines and (9 <= byte <= 13 or byte == 0))):
            key = (key << 8 | byte) + (key >> 56) * _MIX  # up to 8 bytes are their own key
            length += 1
            continue
        if length:
            place = (key ^ key >> 29) * _MIX >> 32 & mask
            while slots[place].word:
                if slots[place].key == key and slots[place].length == length:
                    same = length if length <= 8 else 0
                    while same < length and (
                        spellings[starts[slots[place].word] + same] == data[at - length + same]
                    ):
                        same += 1
                    if same == length:
                        break
                place = place + 1 & mask
            word = slots[place].word
            if not word and learn:
                word, first = size[0], starts[size[0]]
                if word + 1 == len(starts) or first + length >= len(spellings):
                    return _FULL
                for n in range(length):
                    spellings[first + n] = data[at - length + n]
                spellings[first + length], starts[word + 1] = _SPACE, first + length + 1
                slot = slots[place]
                slot.key, slot.word, slot.length, size[0] = key, word, length, word + 1
            if not (lines and START <= word <= END):
                ids[used] = max(word, UNKNOWN)
                used += 1
            key = length = 0
        if byte == _NEWLINE:
            ids[used], ids[used + 1] = END, START
            line, used = line + 1, used + 2
            line_starts[line] = used - 1
    return used - lines
