"""Gathering a job's options from its arguments, and checking their values."""

import math
import re
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, get_args

from fidelign.core.corpus import Languages
from fidelign.core.errors import OptionError

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Options = TypeVar("Options", bound="DataclassInstance")
_LANGUAGE_TAG = re.compile(r"[A-Za-z]{2,3}(?:-[A-Za-z0-9]{1,8})*")


def gather(kind: type[Options], arguments: Mapping[str, Any]) -> Options:
    """The options of this kind among a function's arguments, in which a path may be a string."""
    given = {each.name: arguments[each.name] for each in fields(kind)}
    paths = (each.name for each in fields(kind) if Path in get_args(each.type))
    return kind(**given | {name: Path(given[name]) for name in paths if given[name] is not None})


def check_choice(name: str, value: str, choices: object) -> None:
    if value not in get_args(choices):
        raise OptionError(f"{name} must be one of {', '.join(get_args(choices))}, not {value!r}")


def check_range(name: str, value: float | None, least: float, most: float = math.inf) -> None:
    if value is not None and not least <= value <= most:
        allowed = f"at least {least}" if most == math.inf else f"from {least} to {most}"
        raise OptionError(f"{name} must be {allowed}, not {value}")


def check_languages(languages: Languages | None) -> None:
    if languages is None:
        return
    if len(languages) != 2 or not all(_LANGUAGE_TAG.fullmatch(tag) for tag in languages):
        raise OptionError(f"langs must be two codes such as de or pt-BR, not {languages}")
