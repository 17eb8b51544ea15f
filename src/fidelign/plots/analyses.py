"""Pictures of an evaluation, after the paper's figures."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fidelign.core.files import Outputs
from fidelign.core.report import Validation
from fidelign.plots.canvas import canvas


class Bars(NamedTuple):
    """One panel: a bar of each series at each label."""

    title: str
    labels: Sequence[str]
    series: Mapping[str, Sequence[float]]


def plot_bars(panels: Sequence[Bars], path: Path) -> None:
    """Side by side."""
    widths = [1.5 + 0.45 * len(each.labels) * max(len(each.series), 2) for each in panels]
    with Outputs() as outputs, canvas(outputs, path, (min(sum(widths), 40), 4)) as figure:
        row = figure.subplots(1, len(panels), squeeze=False, width_ratios=widths)[0]
        for axes, (title, labels, series) in zip(row, panels, strict=True):
            places, width = np.arange(len(labels)), 0.8 / len(series)
            for n, (name, values) in enumerate(series.items()):
                bars = axes.bar(places - 0.4 + (n + 0.5) * width, values, width, label=name)
                axes.bar_label(bars, fmt="%.3g", fontsize=7)
            axes.set_xticks(places, labels)
            axes.set_title(title)
            axes.margins(y=0.25)
            if len(series) > 1:
                axes.legend(fontsize=8)


def plot_curves(curve: Sequence[Validation], path: Path) -> None:
    """BLEU and perplexity on the dev pairs, through both stages."""
    second = [each for each in curve if each.stage == 2]
    with Outputs() as outputs, canvas(outputs, path, (10, 4)) as figure:
        for axes, measure in zip(figure.subplots(1, 2), ("BLEU", "perplexity"), strict=True):
            for name, points, prefix in (
                ("translation", curve, ""),
                ("reconstruction", second, "reconstruction_"),
            ):
                values = [getattr(each, prefix + measure.lower()) for each in points]
                if points:
                    axes.plot([each.epochs for each in points], values, marker=".", label=name)
            if second and len(curve) > len(second):
                axes.axvline(curve[-len(second) - 1].epochs, color="grey", linestyle=":")
            axes.set(
                xlabel="epoch",
                ylabel=f"dev {measure}",
                yscale="linear" if measure == "BLEU" else "log",
            )
            axes.yaxis.set_major_formatter("{x:g}")
            axes.yaxis.set_minor_formatter("")
            axes.legend()
