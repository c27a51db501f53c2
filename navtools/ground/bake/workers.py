"""Bakes tiles in several processes. Threads do not help: most steps are too short to let go of the lock."""

import gc
import multiprocessing
import os
import queue
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any, TypeVar

from ...core.errors import NavError
from ...geometry.arrays import prepare_heap
from ...geometry.native import mathutils

T = TypeVar("T")

_CAN_FORK = sys.platform == "linux"
# A forked process is ready at once; a spawned one first imports bpy, which takes as long as many tiles.
_TILES_PER_PROCESS = 2 if _CAN_FORK else 40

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
    return max(1, min(_processes.get(), tiles // _TILES_PER_PROCESS))


def in_processes(work: Callable[[int], T], tasks: int, processes: int) -> Iterator[T]:
    """`work(number)` for every task, in any order, from this process and some more.

    Each takes the next task when it is free. What another fails to deliver is done again here, so that is
    also where any error is raised.
    """
    mathutils("geometry")  # before the fork
    context = multiprocessing.get_context("fork") if _CAN_FORK else multiprocessing.get_context("spawn")
    taken, results = context.Value("i", 0), context.Queue()
    others = [
        context.Process(target=_serve, args=(work, tasks, taken, results), daemon=True)
        for _ in range(processes - 1)
    ]
    missing = set(range(tasks))

    def delivered(timeout: float) -> Iterator[T]:
        with suppress(queue.Empty):
            while missing:
                number, result = results.get(timeout=timeout)
                missing.remove(number)
                yield result

    try:
        for other in others:
            other.start()
        for number in _turns(tasks, taken):
            missing.remove(number)
            yield work(number)
            yield from delivered(0)
        while missing:
            all_gone = not any(other.is_alive() for other in others)
            yield from delivered(0.05)
            if all_gone:
                break
        yield from map(work, sorted(missing))
    finally:
        for other in others:
            if other.pid:
                other.kill()


def _turns(tasks: int, taken: Any) -> Iterator[int]:
    prepare_heap()  # after the fork, or both would copy it
    while True:
        with taken.get_lock():
            number, taken.value = taken.value, taken.value + 1
        if number >= tasks:
            return
        yield number


def _serve(work: Callable[[int], Any], tasks: int, taken: Any, results: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent cancels
    gc.disable()  # a tile leaves no cycles, and a collection would copy every page of the parent
    parent = multiprocessing.parent_process()
    with suppress(NavError):
        for number in _turns(tasks, taken):
            if parent and not parent.is_alive():
                os._exit(1)
            results.put((number, work(number)))
