"""The commands ``lexicon`` and ``compound``."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import fidelign
from fidelign.cli.app import FLAT, OUTPUT, SEVERAL, app, write_lines
from fidelign.core.files import check_writable
from fidelign.core.progress import log
from fidelign.options.glossary import CompoundOptions, GlossaryFormat, LexiconOptions
from fidelign.options.words import LinkOptions


@app.command(sort_key=41)
def lexicon(
    corpus: list[Path],
    /,
    *,
    output: Annotated[Path | None, OUTPUT] = None,
    to: GlossaryFormat | None = None,
    options: Annotated[LexiconOptions, FLAT] = LexiconOptions(),
    linking: Annotated[LinkOptions, FLAT] = LinkOptions(),
) -> None:
    """Extract a glossary: source, target, score, count and an example pair.

    Parameters
    ----------
    corpus
        A bilingual file, or two line-parallel files. With --method distances, any two texts or
        documents that translate each other.
    output
        Where to write. By default, standard output.
    to
        The format. By default it follows the output's name, and is otherwise tsv.
    """
    from fidelign.jobs.lexicon import check_output

    check_output(output, to, [*corpus, *linking.inputs()])
    glossary = fidelign.lexicon(corpus, **asdict(options), **asdict(linking))
    glossary.save(output, to=to)
    sys.stdout.flush()
    log.info(str(glossary))


@app.command(sort_key=42)
def compound(
    term: str,
    /,
    *,
    dictionary: Path,
    corpus: Annotated[list[Path], SEVERAL],
    output: Annotated[Path | None, OUTPUT] = None,
    options: Annotated[CompoundOptions, FLAT] = CompoundOptions(),
) -> None:
    """Translate a compound from its parts, by counting each combination in a corpus.

    Parameters
    ----------
    term
        The compound, such as "groupe de travail" or Arbeitsgruppe.
    dictionary
        The parts' translations: a table, a workbook or TBX.
    corpus
        Text in the target language: text files, documents, folders, crawls or bilingual files.
    output
        Where to write. By default, standard output.
    """
    check_writable(filter(None, [output]), [dictionary, *corpus])
    found = fidelign.compound(term, dictionary=dictionary, corpus=corpus, **asdict(options))
    write_lines((f"{translation}\t{count}" for translation, count in found), output)
