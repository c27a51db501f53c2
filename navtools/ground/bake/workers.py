"""Bakes tiles in several processes. Threads do not help: most steps are too short to let go of the lock."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from ...geometry.native import mathutils

T = TypeVar("T")

_CAN_FORK = sys.platform == "linux"
# A forked process is ready at once; a spawned one first imports bpy, which takes as long as many tiles.
_TILES_PER_PROCESS = 2 if _CAN_FORK else 60

_processes = ContextVar("processes", default=1)


@contextmanager
def using_processes(count: int | None = None) -> Iterator[None]:
    """Let the bakes in this block use several processes, by default one per core. Not for use in Blender."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    token = _processes.set(count or cores)
    try:
        yield
    finally:
        _processes.reset(token)


def processes_for(tiles: int) -> int:
    return max(1, min(_processes.get(), tiles // _TILES_PER_PROCESS, 61))  # Windows allows no more


def in_processes(work: Callable[..., T], tasks: Iterable[tuple[Any, ...]], count: int) -> Iterator[T]:
    """Results in any order. Tasks are drawn only as needed, so memory follows the processes."""
    mathutils("geometry")  # once, before the fork
    context = multiprocessing.get_context("fork" if _CAN_FORK else "spawn")
    pool = ProcessPoolExecutor(count, context, signal.signal, (signal.SIGINT, signal.SIG_IGN))
    running: set[Future[T]] = set()
    try:
        for task in tasks:
            running.add(pool.submit(work, *task))
            if len(running) >= 3 * count:
                finished, running = wait(running, return_when=FIRST_COMPLETED)
                yield from (future.result() for future in finished)
        yield from (future.result() for future in running)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
