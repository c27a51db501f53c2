"""Long work is a generator that yields its progress. Closing the generator cancels it."""

from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Progress:
    fraction: float  # 0 to 1
    label: str
    shows_result: bool = False  # the window should draw now, not at the end of the slice


Job = Generator[Progress, None, T]


def drain(job: Job[T], report: Callable[[Progress], None] | None = None) -> T:
    """Run a job to its end and return its result."""
    with closing(job):
        while True:
            try:
                progress = next(job)
            except StopIteration as finished:
                return finished.value
            if report:
                report(progress)


def portion(job: Job[T], start: float, end: float) -> Job[T]:
    """Run a job as the part of a larger one between two fractions."""
    with closing(job):
        while True:
            try:
                progress = next(job)
            except StopIteration as finished:
                return finished.value
            yield Progress(start + (end - start) * progress.fraction, progress.label)


def in_background(work: Callable[[], T], label: str) -> Job[T]:
    """Run numpy work that cannot be cut into slices, such as one large sort, and keep yielding meanwhile.

    The work must touch nothing but its own arrays. If the job is cancelled it ends unheard.
    """
    pool = ThreadPoolExecutor(1)
    future = pool.submit(work)
    pool.shutdown(wait=False)
    while not wait([future], timeout=0.02).done:
        yield Progress(0.0, label)
    return future.result()
