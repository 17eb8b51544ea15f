"""Which stages of a project are finished, from what they were made, and what they found."""

import hashlib
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar, cast

from fidelign.core.files import Outputs, remove_leftovers
from fidelign.core.version import VERSION

Facts = TypeVar("Facts")


class Ledger:
    """``ran`` names the stages that were not found finished."""

    def __init__(self, path: Path) -> None:
        self._path, self.ran = path, list[str]()
        remove_leftovers(path)
        try:
            self._stages: dict[str, Any] = dict(json.loads(path.read_bytes()))
        except (OSError, ValueError, TypeError):
            self._stages = {}

    def stage(
        self,
        name: str,
        inputs: object,
        work: Callable[[], Facts],
        outputs: Callable[[Facts], Sequence[Path]],
    ) -> Facts:
        """Do the work, unless it was last done for these inputs and its outputs are still there.

        The inputs and the facts are data for JSON.
        """
        key, known = digest_of(inputs), self._stages.get(name)
        if known and known["key"] == key and all(map(Path.exists, outputs(known["facts"]))):
            return cast(Facts, known["facts"])
        # A kill may leave new outputs, which must not pass for those of the old inputs.
        if self._stages.pop(name, None):
            self._save()
        facts = work()
        self._stages[name] = {"key": key, "facts": facts}
        self._save()
        self.ran.append(name)
        return facts

    def facts(self, name: str) -> Any:
        """What a stage last found, or None."""
        return self._stages.get(name, {}).get("facts")

    def _save(self) -> None:
        with Outputs() as outputs, outputs.text(self._path) as stream:
            stream.write(json.dumps(self._stages))


def digest_of(value: object) -> str:
    """Of data for JSON, and of this release, which may make something else of it."""
    return hashlib.sha256(json.dumps([VERSION, value]).encode()).hexdigest()


def file_digest(path: Path) -> str:
    """Of its bytes. A file that cannot be read is known by the cause."""
    try:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        return str(error.strerror)
