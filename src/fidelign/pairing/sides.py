"""Which documents may be sources and which targets, from their text, folders and names."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from fidelign.core.corpus import Languages
from fidelign.core.errors import InputError
from fidelign.core.pairs import Status
from fidelign.pairing.names import bare
from fidelign.pairing.profile import Profile
from fidelign.text.codes import base, language_in_name, marks_in_name
from fidelign.text.language import family, is_known

_PART = 0.1  # of a document: so much in another language makes it a translation in progress
_MOST = 0.6
_SECOND = 0.02  # of a folder: so much makes a language its own, where the first is the other's


class Place(NamedTuple):
    """The sides that a document may take, likelier first, and what it is if it stays alone.

    ``claimed`` is the side that its folder or name says, if its text does not deny that.
    """

    sides: tuple[int, ...]
    claimed: int | None = None
    status: Status = "unpaired"
    reason: str = "no translation was found"


def find_languages(profiles: Sequence[Profile]) -> Languages | None:
    """Each folder's language, or the two of a mixed one. None if the text does not say."""
    if profiles[0].side is None:
        mains = [next(iter(each.shares)) for each in profiles if each.shares]
        marks = (base(mark) for each in profiles if (mark := language_in_name(each.inner)))
        counts = Counter(mains or marks).most_common()
        if len(counts) < 2 or (len(counts) > 2 and counts[2][1] > counts[1][1] / 2):
            found = ", ".join(code for code, _ in counts[:8]) or "no language that is known"
            raise InputError(f"the documents are in {found}. Name two languages with --langs")
        first, second = sorted(code for code, _ in counts[:2])
        return first, second
    ranked = [_totals([each for each in profiles if each.side == side]) for side in (0, 1)]
    if not all(ranked):
        return None
    codes = [own[0][0] for own in ranked]
    seconds = [own[1] if len(own) > 1 else ("", 0) for own in ranked]
    side = int(seconds[1][1] >= seconds[0][1])
    if codes[0] == codes[1] and seconds[side][1] >= _SECOND:  # mostly left untranslated
        codes[side] = seconds[side][0]
    return codes[0], codes[1]


def check_order(profiles: Sequence[Profile], langs: Languages) -> None:
    """Raise if each of two folders is in the language that was given for the other."""
    wanted, found = list(map(family, langs)), list(map(family, find_languages(profiles) or ()))
    if wanted != found == wanted[::-1]:
        raise InputError(
            f"the first folder is in {langs[1]} and the second in {langs[0]}. "
            f"Swap them, or give --langs {langs[1]} {langs[0]}"
        )


def place_documents(profiles: Sequence[Profile], languages: Languages | None) -> list[Place]:
    """A place for each document."""
    if languages is None or (
        not any(each.shares for each in profiles) and profiles[0].side is not None
    ):
        return [Place((each.side or 0,), each.side) for each in profiles]
    wanted = [family(tag) for tag in languages]
    shares = [_by_family(each.shares) for each in profiles]
    original = family(next(iter(_totals(profiles)), ("", 0))[0])
    marks = [_mark(*each, wanted, original) for each in zip(profiles, shares, strict=True)]
    sides = _marked_sides(set(filter(None, marks)), languages)
    if wanted[0] == wanted[1] and profiles[0].side is None and not sides:
        raise InputError(
            f"neither names nor text tell {languages[0]} from {languages[1]}. Give two folders"
        )
    usual = {next(iter(own)) for own in shares if own} | set(wanted)
    places = []
    for each, own, mark in zip(profiles, shares, marks, strict=True):
        claimed = sides.get(mark or "") if each.side is None else each.side
        text = _language(own, original, usual)
        # zh-TW is not zh-CN, if some documents are marked as that.
        variant = claimed is None and mark and family(mark) == text
        if variant and any(wanted[side] == text for side in sides.values()):
            places.append(Place((), None, "other language", f"it is in {mark}"))
            continue
        places.append(_place(own, text, claimed, each.side is not None, wanted, original, mark))
    return _with_unknown(places, shares, wanted, profiles)


def in_other_languages(names: Sequence[str], languages: Languages) -> dict[int, str]:
    """The names that are marked with a third language, where their like have one of the two."""
    wanted, marks = set(map(family, languages)), list(map(marks_in_name, names))
    is_wanted = [not wanted.isdisjoint(map(family, own)) for own in marks]
    series = {bare(name) for name, own in zip(names, is_wanted, strict=True) if own}
    return {
        number: own[-1]
        for number, own in enumerate(marks)
        if own and not is_wanted[number] and bare(names[number]) in series
    }


def _mark(
    profile: Profile, shares: dict[str, float], wanted: list[str], original: str
) -> str | None:
    """A name may have several marks by chance, and a template may state the wrong language."""
    main = next(iter(shares), original)
    if marks := marks_in_name(profile.inner):
        return max(marks, key=lambda mark: (family(mark) in wanted, family(mark) == main))
    return profile.stated if main in (original, family(profile.stated or "")) else None


def leaning(profile: Profile, languages: Languages | None) -> float:
    """The share of a document in the first language, less that in the second."""
    source, target = (
        _by_family(profile.shares).get(family(tag), 0) for tag in languages or ("", "")
    )
    return source - target


def _place(
    shares: dict[str, float],
    text: str,
    claimed: int | None,
    fixed: bool,
    wanted: list[str],
    original: str,
    mark: str | None,
) -> Place:
    by_text = tuple(side for side in (0, 1) if wanted[side] == text or not text)
    if claimed is not None:
        own, other = wanted[claimed], wanted[1 - claimed]
        if not text or shares.get(own, 0) >= (1 - _MOST if own == original else _PART):
            return Place((claimed,), claimed)
        if text == original:  # aligning shows whether any of it is translated
            sides = (claimed,) if other == original else ()
            return Place(
                sides, claimed if sides else None, "untranslated", f"it is in {text}, not {own}"
            )
        if own == original and shares.get(own, 0) >= _PART and text != other:
            return Place((claimed,), claimed)
        return Place(
            () if fixed else by_text, None, "wrong language", f"it is in {text}, not {own}"
        )
    if not by_text:
        return Place((), None, "other language", f"it is in {text}")
    if mark and family(mark) != text and text == original:
        return Place(by_text, None, "other language", f"it is marked as {mark}, but is in {text}")
    # A quotation and a translation that has just begun look the same.
    mixed = original in wanted and shares.get(original, 0) > _MOST and all(map(shares.get, wanted))
    return Place((by_text[0], 1 - by_text[0]) if mixed else by_text)


def _with_unknown(
    places: list[Place],
    shares: list[dict[str, float]],
    wanted: list[str],
    profiles: Sequence[Profile],
) -> list[Place]:
    """A language that the identifier has found nowhere may be one that it does not know."""
    for side in (0, 1):
        if any(wanted[side] in own for own in shares) or is_known(wanted[side]):
            continue
        for number, each in enumerate(profiles):
            foreign = shares[number].get(wanted[1 - side], 0) < _MOST
            if each.side == side or (each.side is None and foreign and not places[number].sides):
                places[number] = Place((side,), side)
    return places


def _language(shares: dict[str, float], original: str, usual: set[str]) -> str:
    """The main one, unless that is what all the translations are made from."""
    others = (code for code, share in shares.items() if code in usual and share >= _PART)
    return next((code for code in others if code != original), next(iter(shares), ""))


def _marked_sides(marks: set[str], languages: Languages) -> dict[str, int]:
    """The marks that stand for each language: its exact tag, or else any of its kind."""
    sides: dict[str, int] = {}
    for key in (_spelling, base, family):
        for side in {0, 1} - set(sides.values()):
            alike = [mark for mark in marks if key(mark) == key(languages[side])]
            if key(languages[0]) != key(languages[1]) or key is _spelling or sides:
                sides |= {mark: side for mark in alike if mark not in sides}
    for mark in marks - set(sides):  # "en" beside "en-US"
        near = [
            side
            for side, tag in enumerate(languages)
            if mark.lower() == base(tag) or base(mark) == tag.lower()
        ]
        sides |= {mark: near[0]} if len(near) == 1 else {}
    return sides


def _spelling(tag: str) -> str:
    tag = tag.lower().replace("_", "-")
    return {"zh-hans": "zh-cn", "zh-hant": "zh-tw"}.get(tag, tag)


def _by_family(shares: dict[str, float]) -> dict[str, float]:
    totals: dict[str, float] = {}
    for code, share in shares.items():
        totals[family(code)] = totals.get(family(code), 0) + share
    return dict(sorted(totals.items(), key=lambda each: -each[1]))


def _totals(profiles: Sequence[Profile]) -> list[tuple[str, float]]:
    """Each language's share of these documents, greatest first."""
    totals: dict[str, float] = {}
    for each in profiles:
        for code, share in each.shares.items():
            totals[code] = totals.get(code, 0) + share / len(profiles)
    return sorted(totals.items(), key=lambda each: -each[1])
