"""A figure that goes to a file, with no window and no change to matplotlib's global state."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from fidelign.core.errors import OptionError
from fidelign.core.files import Outputs

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ENDINGS = (".png", ".svg", ".pdf")


def check_picture_name(path: Path) -> None:
    """Fail now if the name does not say what kind of picture to write."""
    if path.suffix.lower() not in _ENDINGS:
        raise OptionError(f"a plot's name must end in {', '.join(_ENDINGS)}, unlike {path}")


@contextmanager
def canvas(outputs: Outputs, path: Path, inches: tuple[float, float]) -> Iterator["Figure"]:
    """A figure to draw on, which is then written. A $ in the user's text stays a $."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context({"text.parse_math": False, "text.usetex": False}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure = Figure(inches, 130, layout="constrained")
        yield figure
        with outputs.binary(path) as stream:
            figure.savefig(stream, format=path.suffix[1:].lower())


def fonts_for(text: str) -> list[str]:
    """The default family, then installed ones that have the characters that it lacks."""
    from matplotlib import font_manager

    families, missing = ["DejaVu Sans"], set(map(ord, text))
    entries = sorted(font_manager.fontManager.ttflist, key=lambda each: each.name != families[0])
    for entry in entries:
        if not missing:
            break
        if entry.style == "normal" and entry.weight == 400 and "Last Resort" not in entry.name:
            covered = missing & font_manager.get_font(entry.fname).get_charmap().keys()
            families += [entry.name] * bool(covered and entry.name not in families)
            missing -= covered
    return families
