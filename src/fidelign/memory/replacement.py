"""Replacing all that one origin gave a memory, and nothing that others did."""

from fidelign.core.corpus import Corpus, Languages
from fidelign.memory.contents import add_units, remove_rows
from fidelign.memory.records import Row
from fidelign.memory.store import Store

_OWN = "origin in (select id from origins where name = ?)"


def count_others(store: Store, name: str) -> int:
    """The units of every other origin."""
    return int(store.execute(f"select count(*) from units where not {_OWN}", [name]).fetchone()[0])


def replace_origin(store: Store, name: str, corpus: Corpus, languages: Languages) -> None:
    """Call it while writing. If there are other units, the languages must be theirs.

    The origin keeps its first date and number. A search prefers later units, and what was added
    as a correction must still win.
    """
    first = store.execute("select id, added from origins where name = ?", [name]).fetchone()
    remove_rows(store, map(Row._make, store.execute(f"select * from units where {_OWN}", [name])))
    if not count_others(store, name):
        store.execute("delete from languages")
    add_units(store, corpus, languages, name)
    if first:
        store.execute(f"update units set origin = ? where {_OWN}", [first[0], name])
        store.execute("update origins set id = ?, added = ? where name = ?", [*first, name])
