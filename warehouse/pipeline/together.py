"""Does a few pieces of work at once. Polars, hashing and copying all release the interpreter's lock."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_order(work: Callable[[Item], Result], items: Iterable[Item], at_once: int) -> Iterator[Result]:
    """Starts no more than is about to be asked for, so that a fault or an interruption stops the rest."""
    started: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(at_once) as pool:
        for item in items:
            started.append(pool.submit(work, item))
            if len(started) > at_once:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
