"""Reading every document of a collection, and finding its language."""

from typing import NamedTuple

from fidelign.core.corpus import Languages
from fidelign.core.errors import InputError
from fidelign.core.pairs import Leftover
from fidelign.jobs.batches.batch import Batch, Item
from fidelign.jobs.documents.collection import Collection
from fidelign.jobs.documents.shards import read_shard
from fidelign.pairing.profile import Profile
from fidelign.pairing.sides import Place, find_languages, place_documents

_SHARD = 2_500_000  # bytes of files
_PER_FILE = 5_000  # what opening one is worth


class Survey(NamedTuple):
    """For each document that could be read: its profile, its place and its packed blocks."""

    profiles: list[Profile]
    places: list[Place]
    bodies: list[int]
    languages: Languages | None
    unreadable: list[Leftover]


def survey(collection: Collection, langs: Languages | None, lines: bool, batch: Batch) -> Survey:
    """Two folders of sentence lines are taken on trust to be in their languages."""
    entries = collection.entries

    def load(number: int) -> Item:
        entry, data, failure = entries[number], b"", ""
        try:
            data = entry.load()
        except InputError as error:
            failure = str(error)
        return Item((entry.name, entry.format, entry.charset, failure), [data])

    identify = not lines or entries[0].side is None
    sizes = [(entry.size + _PER_FILE) / _SHARD for entry in entries]
    results = batch.map("reading", read_shard, (lines, identify), sizes, load)
    profiles, bodies, unreadable = [], [], collection.problems[:]
    for entry, (facts, body) in zip(entries, results, strict=True):
        if "error" in facts:
            unreadable.append(Leftover(entry.name, "unreadable", facts["error"]))
        else:
            profiles.append(Profile(entry.name, entry.inner, entry.side, **facts))
            bodies.append(body)
    if lost := {entry.side for entry in entries} - {each.side for each in profiles}:
        name = next(entry.name for entry in entries if entry.side in lost)
        raise InputError(next(each for each in unreadable if each.name == name).explained())
    languages = langs or find_languages(profiles)
    return Survey(profiles, place_documents(profiles, languages), bodies, languages, unreadable)
