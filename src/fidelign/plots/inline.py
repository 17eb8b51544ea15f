"""Small SVG plots for a report. Their colours are the page's, so they suit light and dark."""

import math
from collections.abc import Mapping, Sequence
from html import escape

_WIDTH, _HEIGHT = 470, 250
_LEFT, _RIGHT, _TOP, _BOTTOM = 48, 450, 28, 206  # of the area inside the axes
_ROW, _LABELS = 26, 130  # a bar's height with its gap; the room for its name


def curves(series: Mapping[str, Sequence[tuple[float, float]]], across: str, up: str) -> str:
    """One or two lines from the origin, each with its name."""
    xs, ys = (_ticks(max(p[n] for each in series.values() for p in each)) for n in (0, 1))
    marks = [_text(_x(tick / xs[-1]), _BOTTOM + 17, _short(tick), "middle") for tick in xs]
    for n, (name, points) in enumerate(series.items()):
        path = " ".join(f"{_x(x / xs[-1]):.1f},{_y(y / ys[-1]):.1f}" for x, y in points)
        colour, left = f"var(--series-{n})", _RIGHT - 110 * (len(series) - n)
        line = f'style="fill:none;stroke:{colour};stroke-width:2;stroke-dasharray:{6 * n} {3 * n}"'
        marks += [
            f'<polyline points="{path}" {line}/>',
            f'<polyline points="{left},10 {left + 22},10" {line}/>',
            _text(left + 27, 14, name),
        ]
    return _svg([*_axes(ys, across, up), *marks], f"{up} against {across}")


def histogram(bins: Sequence[tuple[str, int]], every: int, across: str, up: str) -> str:
    """A column for each name and count. Only ``every`` so many names are written below."""
    ys, step = _ticks(max(count for _, count in bins)), (_RIGHT - _LEFT) / len(bins)
    marks = _axes(ys, across, up)
    for n, (name, count) in enumerate(bins):
        left, top = _LEFT + n * step, _y(count / ys[-1])
        marks.append(_box(left, top, step - 1, _BOTTOM - top, f"{name}: {count:,}"))
        marks += [_text(left + step / 2, _BOTTOM + 17, name, "middle")] * (n % every == 0)
    return _svg(marks, f"{up} by {across}")


def bars(values: Mapping[str, float], style: str) -> str:
    """A bar for each name, with its value in this format."""
    scale, marks = (_RIGHT - _LABELS - 40) / (max(values.values()) or 1), []
    for n, (name, value) in enumerate(values.items()):
        top, shown = n * _ROW + 6, format(value, style)
        marks += [
            _text(_LABELS - 8, top + 14, name, "end"),
            _box(_LABELS, top, value * scale, _ROW - 7, f"{name}: {shown}"),
            _text(_LABELS + value * scale + 6, top + 14, shown),
        ]
    return _svg(marks, ", ".join(values), len(values) * _ROW + 6)


def _ticks(most: float) -> list[float]:
    """Round numbers from 0, of which the last is no less than this.

    >>> _ticks(730), _ticks(0)
    ([0, 200, 400, 600, 800], [0, 1])
    """
    unit = 10 ** max(0, math.floor(math.log10(max(most, 1) / 5)))
    step = next(unit * times for times in (1, 2, 5, 10, 20) if 5 * unit * times >= most)
    return [step * n for n in range(math.ceil(max(most, 1) / step) + 1)]


def _short(number: float) -> str:
    size, suffix = (1e6, "M") if number >= 1e6 else (1e3, "k") if number >= 1e3 else (1, "")
    return f"{number / size:g}{suffix}"


def _axes(ticks: Sequence[float], across: str, up: str) -> list[str]:
    marks = [_text(_x(0.5), _HEIGHT - 7, across, "middle"), _text(0, 14, up)]
    for tick in ticks:
        y = _y(tick / ticks[-1])
        marks.append(f'<line x1="{_LEFT}" x2="{_RIGHT}" y1="{y:.1f}" y2="{y:.1f}"/>')
        marks.append(_text(_LEFT - 6, y + 4, _short(tick), "end"))
    return marks


def _x(part: float) -> float:
    return _LEFT + part * (_RIGHT - _LEFT)


def _y(part: float) -> float:
    return _BOTTOM - part * (_BOTTOM - _TOP)


def _text(x: float, y: float, text: str, anchor: str = "start") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(text)}</text>'


def _box(x: float, y: float, width: float, height: float, tip: str) -> str:
    return (
        f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" '
        f'style="fill:var(--series-0)"><title>{escape(tip)}</title></rect>'
    )


def _svg(marks: Sequence[str], label: str, height: int = _HEIGHT) -> str:
    start = f'<svg viewBox="0 0 {_WIDTH} {height}" role="img" aria-label="{escape(label)}">'
    return f"{start}{''.join(marks)}</svg>"
