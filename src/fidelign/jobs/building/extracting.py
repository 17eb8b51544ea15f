"""The fourth stage: the glossary."""

from fidelign.core.corpus import Languages
from fidelign.core.errors import InputError
from fidelign.core.progress import log
from fidelign.formats.glossary import write_glossary
from fidelign.formats.project import Layout
from fidelign.jobs.building.facts import Extracted, Term
from fidelign.jobs.lexicon import lexicon

_SHOWN = 30  # terms in the report


def extract(layout: Layout, languages: Languages, threads: int | None) -> Extracted:
    """A corpus in which no terms are found has an empty glossary."""
    log.info("extracting the glossary")
    try:
        found = lexicon(layout.corpus, no_function_words=True, langs=languages, threads=threads)
        entries = found.entries
    except InputError as error:
        log.info(f"the glossary is empty: {error}")
        entries = []
    write_glossary(entries, languages, "tsv", layout.glossary)
    terms: dict[str, Term] = {}
    for entry in entries:
        term = terms.setdefault(entry.source, Term(source=entry.source, targets=[], count=0))
        term["targets"].append(entry.target)
        term["count"] += entry.frequency
    return Extracted(terms=len(terms), top=list(terms.values())[:_SHOWN])
