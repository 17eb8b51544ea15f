"""How Numba compiles a kernel, once, and telling the user that it does."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import event

from fidelign.core.progress import log

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(**options: Any) -> Callable[[_Function], _Function]:
    """Numba's decorator, for a function that is cached and releases the GIL."""
    # No kernel is called from C, and a wrapper for that would lengthen the compilation.
    options |= {"cache": True, "nogil": True, "no_cfunc_wrapper": True}
    return cast(Callable[[_Function], _Function], njit(**options))


class _Announcer(event.Listener):
    announced = False

    def on_start(self, event: event.Event) -> None:
        if not _Announcer.announced:
            _Announcer.announced = True
            log.info("compiling for this machine: this happens once, and takes some seconds")

    def on_end(self, event: event.Event) -> None:
        """The end needs no message."""


def announce_compilation() -> AbstractContextManager[None]:
    """Within this context, log a line if a kernel is not in the cache. A process does so once."""
    context: AbstractContextManager[None] = event.install_listener("numba:compile", _Announcer())
    return context
