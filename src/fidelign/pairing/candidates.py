"""The first candidates, from names and links, and the documents that are only copies."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from fidelign.core.pairs import Leftover
from fidelign.pairing.links import pair_by_links
from fidelign.pairing.names import pair_by_name
from fidelign.pairing.profile import Profile
from fidelign.pairing.sides import Place
from fidelign.pairing.verdict import Clue

Pair = tuple[int, int]  # a source and a target, numbered together


@dataclass(frozen=True)
class Proposal:
    """Candidates, the documents that each side may use, and those that were set aside."""

    clues: dict[Pair, set[Clue]]
    sides: tuple[list[int], list[int]]
    set_aside: dict[int, Leftover]


def propose(
    profiles: Sequence[Profile],
    places: Sequence[Place],
    redirects: Mapping[str, str],
    variants: bool,
) -> Proposal:
    """Of documents with the same text one stays, unless each has its own partner by name.

    Only between ``variants`` of one language can a document's translation be itself.
    """
    usable = [number for number, place in enumerate(places) if place.sides]
    # One that is marked as something else competes neither for a name nor for a link.
    plain = [n for n in usable if places[n].claimed is not None or places[n].status == "unpaired"]
    sources, targets = (
        {n: profiles[n].inner for n in plain if places[n].sides[0] == side} for side in (0, 1)
    )
    clues: dict[Pair, set[Clue]] = {pair: {"name"} for pair in pair_by_name(sources, targets)}
    for pair, declared in pair_by_links(profiles, sources, targets, redirects).items():
        clues.setdefault(pair, set()).add("hreflang" if declared else "link")

    clues = _distinct(clues, profiles, variants)
    set_aside = _copies(profiles, places, {number for pair in clues for number in pair})
    kept = [number for number in usable if number not in set_aside]
    sides = [[number for number in kept if side in places[number].sides] for side in (0, 1)]
    return Proposal(clues, (sides[0], sides[1]), set_aside)


def _distinct(
    clues: dict[Pair, set[Clue]], profiles: Sequence[Profile], variants: bool
) -> dict[Pair, set[Clue]]:
    """Of the candidates with the same two texts, the one with most clues and the shortest name."""
    texts: dict[tuple[str, str], Pair] = {}
    for pair in sorted(
        clues, key=lambda pair: (-len(clues[pair]), len(profiles[pair[0]].name), pair)
    ):
        digests = profiles[pair[0]].digest, profiles[pair[1]].digest
        if digests[0] != digests[1] or variants:
            texts.setdefault(digests, pair)
    return {pair: clues[pair] for pair in texts.values()}


def _copies(
    profiles: Sequence[Profile], places: Sequence[Place], named: set[int]
) -> dict[int, Leftover]:
    """The documents without a candidate whose text a likelier original has."""

    def rank(n: int) -> tuple[int, ...]:
        is_odd, is_unclaimed = places[n].status != "unpaired", places[n].claimed is None
        return is_odd, n not in named, is_unclaimed, len(profiles[n].name)

    firsts, copies = dict[str, int](), {}
    for number in sorted((n for n, place in enumerate(places) if place.sides), key=rank):
        first, place = firsts.setdefault(profiles[number].digest, number), places[number]
        if first == number or number in named:
            continue
        status = "duplicate" if place.status == "unpaired" else place.status
        if {place.claimed, places[first].claimed} == {0, 1}:
            status = "untranslated"
        reason = f"it has the same text as {profiles[first].name}"
        copies[number] = Leftover(profiles[number].name, status, reason)
    return copies
