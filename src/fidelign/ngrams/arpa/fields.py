"""The lines of an ARPA section, taken apart in a kernel."""

import numpy as np

from fidelign.core.compilation import kernel
from fidelign.ngrams.grams import IMPOSSIBLE, Bytes, Ids, Scores

FINE, NO_NUMBER, ABOVE_ONE, TOO_FEW, TOO_MANY = range(5)

_TAB, _NEWLINE, _SPACE, _PLUS, _MINUS, _POINT, _ZERO, _BACKSLASH, _E = b"\t\n +-.0\\e"
_INFINITY = tuple(b"infinity")
_LOWER = 32  # the bit that makes an ASCII letter small
_TENS = 10.0 ** np.arange(-60, 39)


@kernel()
def split_entries(
    data: Bytes, at: int, order: int, scores: Scores, backoffs: Scores, lines: Ids, words: Bytes
) -> tuple[int, int, int, int, int]:
    """Read whole lines until a heading, a fault or the end, or until the arrays are full.

    ``lines`` gets each entry's line, from 0, and ``words`` its words, each with a space after it.
    Returns the place reached, the lines passed, the entries, the bytes of words, and the fault.
    """
    line = count = used = 0
    while at < len(data) and count < len(scores):
        field = 0
        while True:
            while data[at] == _SPACE or data[at] == _TAB:
                at += 1
            if data[at] == _NEWLINE:
                break
            if field == 0 and data[at] == _BACKSLASH:
                return at, line, count, used, FINE
            if 0 < field <= order:
                while not _parts(data[at]):
                    words[used] = data[at]
                    at, used = at + 1, used + 1
                words[used] = _SPACE
                used += 1
            else:
                value, at = _number(data, at)
                if field > order + 1 or np.isnan(value):
                    return at, line, count, used, TOO_MANY if field else NO_NUMBER
                if field:
                    backoffs[count] = value
                elif value > 1e-4:  # SRILM rounds a certainty to a little above 0
                    return at, line, count, used, ABOVE_ONE
                else:
                    scores[count], backoffs[count], lines[count] = min(value, 0.0), 0, line
            field += 1
        if 0 < field <= order:
            return at, line, count, used, TOO_FEW
        at, line, count = at + 1, line + 1, count + (field > 0)
    return at, line, count, used, FINE


@kernel()
def _parts(byte: int) -> bool:
    return byte <= _SPACE and byte in (_SPACE, _TAB, _NEWLINE)


@kernel()
def _number(data: Bytes, at: int) -> tuple[float, int]:
    """A field's value, or NaN, and its end."""
    sign = -1.0 if data[at] == _MINUS else 1.0
    at += data[at] == _MINUS or data[at] == _PLUS
    first, point, value, power = at, -1, 0.0, 0
    while 0 <= data[at] - _ZERO <= 9 or (data[at] == _POINT and point < 0):
        if data[at] == _POINT:
            point = at
        else:
            value = value * 10 + (data[at] - _ZERO)
        at += 1
    if at - first == (point >= 0):  # no digits
        while at - first < len(_INFINITY) and data[at] | _LOWER == _INFINITY[at - first]:
            at += 1
        is_zero = sign < 0 and point < 0 and at - first in (3, 8) and _parts(data[at])
        return (IMPOSSIBLE if is_zero else np.nan), at
    shift = point + 1 - at if point >= 0 else 0
    if data[at] | _LOWER == _E:
        direction = -1 if data[at + 1] == _MINUS else 1
        first = at = at + 1 + (data[at + 1] == _MINUS or data[at + 1] == _PLUS)
        while 0 <= data[at] - _ZERO <= 9 and at - first < 4:
            power, at = power * 10 + (data[at] - _ZERO), at + 1
        shift, value = shift + direction * power, value if at > first else np.nan
    value *= _TENS[min(max(shift + 60, 0), len(_TENS) - 1)]
    return (sign * value if _parts(data[at]) and value < 1e38 else np.nan), at
