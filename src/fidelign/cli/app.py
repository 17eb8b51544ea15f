"""The application that the commands join, and what they share."""

from collections.abc import Iterable
from pathlib import Path

from cyclopts import App, Parameter

import fidelign
from fidelign.core.files import Outputs

app = App(
    name="fidelign",
    help="Translated documents in, an aligned corpus and a translator out.",
    version=fidelign.__version__,
    default_parameter=Parameter(negative=()),
)

FLAT = Parameter(name="*")
OUTPUT = Parameter(name=("--output", "-o"))
SEVERAL = Parameter(consume_multiple=True)
JSON = Parameter(name="--json", negative=())


def write_lines(lines: Iterable[str], output: Path | None) -> None:
    """Write to a file, or at once to standard output."""
    with Outputs() as outputs, outputs.text(output) as stream:
        for line in lines:
            print(line, file=stream, flush=output is None)
