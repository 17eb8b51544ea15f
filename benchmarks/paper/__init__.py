"""The experiments of Tu et al. (2017), on TED talks from Chinese to English.

It takes about six hours on two cores. With the same ``--work``, it goes on where it was stopped.
The tables and the plots are written to ``paper`` in that folder.
"""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import Task


def reproduce(data: Path, work: Path) -> Iterator[Task]:
    """Each section is added to tables.md as soon as it is known."""
    from benchmarks.paper.runs import Lab
    from benchmarks.paper.tables import sections

    lab, text = Lab(data, work / "paper"), ""
    for section in sections(lab):
        text += f"{section}\n\n"
        (lab.folder / "tables.md").write_text(text, "utf-8")
        print(section, end="\n\n", flush=True)
    yield from ()
