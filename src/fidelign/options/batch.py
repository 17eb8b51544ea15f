"""Where a job over many files runs."""

from dataclasses import dataclass
from pathlib import Path

from fidelign.options.checks import check_range


@dataclass(frozen=True, kw_only=True)
class BatchOptions:
    """Where a job over many files runs.

    Parameters
    ----------
    threads
        How many cores to use. By default, all.
    scheduler
        The address of a Dask scheduler, whose workers then do the work.
    checkpoint
        A file that keeps finished work, so that a rerun goes on from there. By default, the
        command line keeps one beside the output until that is written.
    """

    threads: int | None = None
    scheduler: str | None = None
    checkpoint: Path | None = None

    def __post_init__(self) -> None:
        check_range("threads", self.threads, 1)
