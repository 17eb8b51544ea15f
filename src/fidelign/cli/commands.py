"""All the commands. Their options and help come from ``fidelign.options``."""

from collections.abc import Sequence

from cyclopts import CycloptsError, UnknownOptionError

from fidelign.cli import (  # noqa: F401 - each registers its commands
    build,
    convert,
    crawl,
    documents,
    evaluate,
    filter,
    glossary,
    lm,
    memory,
    neural,
    review,
    stats,
    words,
)
from fidelign.cli.app import app
from fidelign.core.errors import OptionError


def dispatch(arguments: Sequence[str]) -> None:
    """Parse the arguments and run their command."""
    try:
        command, bound, _ = app.parse_args(arguments, print_error=False, exit_on_error=False)
    except UnknownOptionError as error:
        takes_text = list(arguments[:2]) in (["memory", "search"], ["memory", "concordance"])
        hint = " If it is the text to look up, give it last, after --" * takes_text
        raise OptionError(f"{error}{hint}") from None
    except CycloptsError as error:
        raise OptionError(str(error)) from None
    command(*bound.args, **bound.kwargs)
