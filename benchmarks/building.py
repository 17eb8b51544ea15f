"""``build`` on the Debian handbook: from nothing, with nothing changed, and after small changes."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks.manuals import handbook
from benchmarks.measure import FIDELIGN, Result, Task, measure


def building(data: Path, work: Path) -> Iterator[Task]:
    """English to French, with the phrase engine."""
    home = work / "build"
    shutil.rmtree(home, ignore_errors=True)
    folders = [shutil.copytree(handbook(data, name), home / name) for name in ("en-US", "fr-FR")]

    def run(task: str, engine: str = "phrase") -> Task:
        command = "build", *folders, "-o", home / "project", "--engine", engine
        cost = measure(*FIDELIGN, *command, messages=home / "messages")
        found = re.findall(r"^  (?:memory|translator) +(.*)", (home / "messages").read_text(), re.M)
        return f"Build the handbook: {task}", [Result("fidelign", "; ".join(found), cost)]

    yield run("from nothing")
    yield run("nothing changed")
    page = folders[1] / "sect.dhcp.html"
    page.write_text(page.read_text("utf-8").replace("serveur", "service"), "utf-8")
    yield run("one page changed")
    shutil.rmtree(home / "project")
    yield run("from nothing, with no translator", "none")
