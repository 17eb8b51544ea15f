"""The commands ``lm train``, ``lm score`` and ``lm prob``."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from cyclopts import App

import fidelign
from fidelign.cli.app import FLAT, OUTPUT, app
from fidelign.core.files import Outputs, check_writable
from fidelign.core.progress import log
from fidelign.options.lm import LmOptions

lm = App(name="lm", help="Train an n-gram language model, or ask one about text.", sort_key=50)
app.command(lm)


@lm.command(sort_key=1)
def train(
    text: Path,
    /,
    *,
    output: Annotated[Path | None, OUTPUT] = None,
    options: Annotated[LmOptions, FLAT] = LmOptions(),
) -> None:
    """Learn a model, and write it as ARPA.

    Parameters
    ----------
    text
        Plain text with a sentence on each line.
    output
        Where to write. By default, standard output.
    """
    check_writable([output] if output else [], [text])
    model = fidelign.LanguageModel.train(text, **asdict(options))
    model.save(output)
    log.info(model)


@lm.command(sort_key=2)
def score(model: Path, text: Path, /, *, output: Annotated[Path | None, OUTPUT] = None) -> None:
    """Print each line's log10 probability, and the text's perplexity.

    Parameters
    ----------
    model
        An ARPA file.
    text
        Plain text with a sentence on each line.
    output
        Where to write. By default, standard output.
    """
    check_writable([output] if output else [], [model, text])
    scores = fidelign.LanguageModel.load(model).score(text)
    with Outputs() as outputs, outputs.text(output) as stream:
        stream.writelines(map("{:.6f}\n".format, scores.lines.data))
    log.info(scores)


@lm.command(sort_key=3)
def prob(model: Path, phrases: list[str], /, *, given: str = "") -> None:
    """Print the probability of each word or phrase, a tab, and the question.

    Parameters
    ----------
    model
        An ARPA file.
    phrases
        Such as: have has "I are".
    given
        The words before, such as John. A sentence starts with <s>.
    """
    loaded, condition = fidelign.LanguageModel.load(model), f" | {given}" * bool(given)
    for phrase in phrases:
        print(f"{loaded.prob(phrase, given):.6g}\tP({phrase}{condition})")
