"""One sentence pair's word links, as a grid."""

from collections.abc import Sequence
from pathlib import Path

from fidelign.core.files import Outputs
from fidelign.plots.canvas import canvas, fonts_for

_MOST = 100  # words of each side that are drawn


def plot_links(
    source: Sequence[str],
    target: Sequence[str],
    links: Sequence[tuple[int, int]],
    outputs: Outputs,
    path: Path,
) -> None:
    """A row for each source word, and a column for each target word."""
    source, target = ([word[:24] for word in side[:_MOST]] or [""] for side in (source, target))
    with canvas(outputs, path, (2.5 + len(target) / 4, 2 + len(source) / 4)) as figure:
        axes, fonts = figure.subplots(), fonts_for("".join([*source, *target]))
        grid = [[(i, j) in links for j in range(len(target))] for i in range(len(source))]
        axes.pcolormesh(grid, cmap="Blues", vmin=0, vmax=1.2, edgecolors="0.85", linewidth=0.5)
        axes.set_yticks([i + 0.5 for i in range(len(source))], source, family=fonts)
        axes.set_xticks(
            [j + 0.5 for j in range(len(target))],
            target,
            family=fonts,
            rotation=60,
            ha="left",
            rotation_mode="anchor",
        )
        axes.xaxis.tick_top()
        axes.invert_yaxis()
        axes.set_aspect("equal")
        axes.tick_params(length=0)
