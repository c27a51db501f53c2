"""Bakes tiles in several processes. Threads do not help: most steps are too short to let go of the lock."""

import gc
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from ...geometry.native import mathutils

T = TypeVar("T")

_CAN_FORK = sys.platform == "linux"
# A forked process is ready at once; a spawned one first imports bpy, which takes as long as many tiles.
_TILES_PER_PROCESS = 2 if _CAN_FORK else 60

_processes = ContextVar("processes", default=1)
_work: ContextVar[Callable[[int], Any]] = ContextVar("work")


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


def in_processes(work: Callable[[int], T], tasks: int, processes: int) -> Iterator[T]:
    """`work(number)` for every task, in any order. Each process gets `work`, and all that it holds, once."""
    mathutils("geometry")  # before the fork
    context = multiprocessing.get_context("fork" if _CAN_FORK else "spawn")
    pool = ProcessPoolExecutor(processes, context, _begin, (work,))
    try:
        for future in as_completed([pool.submit(_do, number) for number in range(tasks)]):
            yield future.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _begin(work: Callable[[int], Any]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent cancels
    gc.freeze()  # a collection would touch, and so copy, every page of the parent
    _work.set(work)


def _do(number: int) -> Any:
    return _work.get()(number)
