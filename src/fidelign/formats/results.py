"""Translations and scores as lines of output, and n-best lists read back."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path

from fidelign.core.errors import InputError
from fidelign.core.translation import Marks, PairScore, Translation
from fidelign.formats.plain import one_line, read_lines


def translation_lines(
    translations: Iterable[Translation], n_best: bool, as_json: bool, explain: bool = False
) -> Iterator[str]:
    """A line for each translation, or a row for each candidate of an n-best list."""
    for number, translation in enumerate(translations, 1):
        weakest = translation.weakest
        if as_json:
            said = {"origin": weakest.origin, "confidence": weakest.confidence} if weakest else {}
            yield json.dumps(
                {"text": translation.text} | said | asdict(translation), ensure_ascii=False
            )
            continue
        for each in translation.candidates:
            cells = [each.text]
            if explain and each.log_p is None:
                cells += [weakest.origin, f"{weakest.confidence:.2f}"] if weakest else ["", ""]
            if n_best:
                cells = [
                    str(number),
                    each.text,
                    *map(_number, (each.score, each.log_p, each.log_r)),
                ]
            yield "\t".join(cells + _cells(each.marks))


def score_line(score: PairScore, as_json: bool) -> str:
    """Adequacy, log P, log R and any marks."""
    if as_json:
        marks = score.marks and asdict(score.marks)
        return json.dumps(score._asdict() | {"marks": marks}, ensure_ascii=False)
    return "\t".join([*map(_number, score[:3]), *_cells(score.marks)])


def read_n_best(path: Path) -> list[list[str]]:
    """Each line's candidates, from rows that start with the line's number and the text."""
    lists: list[list[str]] = []
    for place, line in enumerate(read_lines(path), 1):
        number, tab, rest = line.partition("\t")
        if not line.strip():
            continue
        if not tab or number.strip() not in (str(max(len(lists), 1)), str(len(lists) + 1)):
            raise InputError(
                f"{path}, line {place}: not the next row of a list from translate --n-best"
            )
        lists += [[]] if int(number) > len(lists) else []
        lists[-1].append(rest.partition("\t")[0])
    return lists


def _number(value: float | None) -> str:
    return "nan" if value is None else f"{value:.4f}"


def _cells(marks: Marks | None) -> list[str]:
    return [
        one_line(f"{kind}: {' | '.join(mark.text for mark in own)}") if own else ""
        for kind, own in (vars(marks) if marks else {}).items()
    ]
