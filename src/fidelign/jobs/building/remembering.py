"""The third stage: every good pair goes into the memory, beside what the user has put there."""

from contextlib import closing
from itertools import compress
from pathlib import Path

from fidelign.core.corpus import Corpus, Languages
from fidelign.core.errors import InputError
from fidelign.core.progress import log
from fidelign.formats.project import Layout
from fidelign.jobs.building.corrections import Corrections
from fidelign.memory.contents import languages_of
from fidelign.memory.replacement import count_others, replace_origin
from fidelign.memory.store import Store
from fidelign.text.codes import is_reversed

_ORIGIN = "fidelign build"  # tells the build's units from the user's


def remember(layout: Layout, languages: Languages, verdicts: Path) -> None:
    """In one transaction, so a reader sees the old memory or the new one."""
    log.info("filling the translation memory")
    check_memory(layout, languages)
    units = (unit for each in Corrections(layout) for unit in each.alignment.units())
    corpus = Corpus(compress(units, verdicts.read_bytes()), languages)
    with closing(Store(layout.memory, create=True)) as store, store.writing():
        replace_origin(store, _ORIGIN, corpus, languages)


def check_memory(layout: Layout, languages: Languages) -> None:
    """Raise if the user has added units in other languages, or in the other direction."""
    if not layout.memory.exists():
        return
    with closing(Store(layout.memory, create=True)) as store, store:
        own = languages_of(store)
        if own and is_reversed(languages, own) is not False and count_others(store, _ORIGIN):
            raise InputError(
                f"these documents are {' to '.join(languages)}, and the units that you added to "
                f"{layout.memory} are {' to '.join(own)}. Build in another folder"
            )
