"""Passes items to a consumer that runs in another thread."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain, islice
from queue import SimpleQueue
from threading import Event


@contextmanager
def consume_in_background[T](
    consume: Callable[[Iterator[T]], None],
) -> Iterator[Callable[[Iterable[T]], None]]:
    """Yields a function that adds items. An error in either thread stops the other.

    ``consume`` starts at the first item, so that no temporary file exists during the wait.
    """
    queue: SimpleQueue[Iterable[T] | None] = SimpleQueue()
    cancelled = Event()

    def iterate_items() -> Iterator[T]:
        while (items := queue.get()) is not None:
            for item in items:
                if cancelled.is_set():
                    raise CancelledError
                yield item
        if cancelled.is_set():
            raise CancelledError

    def wait_and_consume(items: Iterator[T]) -> None:
        first_items = list(islice(items, 1))
        consume(chain(first_items, items))

    with ThreadPoolExecutor(1) as pool:
        consumer = pool.submit(wait_and_consume, iterate_items())

        def add_items(items: Iterable[T]) -> None:
            if consumer.done():
                consumer.result()
            queue.put(items)

        try:
            yield add_items
            queue.put(None)
            consumer.result()
        except BaseException:
            cancelled.set()
            queue.put(None)
            raise
