"""Telling the user about Numba's one-time compilation."""

from contextlib import AbstractContextManager

from numba.core import event

from fidelign.core.progress import log


class _Announcer(event.Listener):
    announced = False

    def on_start(self, event: event.Event) -> None:
        if not self.announced:
            self.announced = True
            log.info("compiling for this machine: this happens once, and takes some seconds")

    def on_end(self, event: event.Event) -> None:
        """The end needs no message."""


def announce_compilation() -> AbstractContextManager[None]:
    """Within this context, log one line if any kernel is not in the cache."""
    context: AbstractContextManager[None] = event.install_listener("numba:compile", _Announcer())
    return context
