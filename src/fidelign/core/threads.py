"""A pool of threads that does not hold up an interruption."""

import os
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager


@contextmanager
def thread_pool(threads: int | None) -> Iterator[Executor]:
    """A pool of so many threads, or of one for each core.

    On leaving, work that has not started is dropped, and running work is not waited for.
    """
    pool = ThreadPoolExecutor(threads or os.cpu_count())
    try:
        yield pool
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
