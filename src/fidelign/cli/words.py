"""The command ``words``."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import fidelign
from fidelign.cli.app import FLAT, JSON, OUTPUT, app
from fidelign.core.errors import OptionError
from fidelign.core.files import check_writable
from fidelign.options.words import LinkOptions, WordsOptions


@app.command(sort_key=40)
def words(
    corpus: list[Path],
    /,
    *,
    output: Annotated[Path | None, OUTPUT] = None,
    as_json: Annotated[bool, JSON] = False,
    options: Annotated[WordsOptions, FLAT] = WordsOptions(),
    linking: Annotated[LinkOptions, FLAT] = LinkOptions(),
) -> None:
    """Link the words of each sentence pair. Prints a line such as 0-0 1-2 for each.

    Parameters
    ----------
    corpus
        A bilingual file, or two line-parallel files.
    output
        Where to write. By default, standard output.
    as_json
        Write a line of JSON for each pair, with its tokens.
    """
    written = [path.resolve() for path in (output, options.save_model, options.plot) if path]
    if len(set(written)) < len(written):
        raise OptionError("the output, the model and the plot each need their own name")
    check_writable([output] if output else [], [*corpus, *linking.inputs()])
    fidelign.words(corpus, **asdict(options), **asdict(linking)).save(output, as_json=as_json)
