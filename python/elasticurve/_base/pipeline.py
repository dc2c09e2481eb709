"""Overlaps the production of items with their consumption."""

from collections import deque
from collections.abc import Callable, Iterable


def consume_concurrently[Item, Result](
    items: Iterable[Item],
    consume: Callable[[Item], Result],
    thread_count: int = 1,
    on_consumed: Callable[[Result], None] = lambda result: None,
) -> None:
    """Calls ``consume`` in other threads, while the calling thread produces the next item.

    ``on_consumed`` runs in the calling thread, in the order of ``items``.
    """
    from concurrent.futures import Future, ThreadPoolExecutor  # Slow to import.

    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(thread_count) as pool:
        for item in items:
            pending.append(pool.submit(consume, item))
            while pending and (len(pending) > thread_count or pending[0].done()):
                on_consumed(pending.popleft().result())
        for future in pending:
            on_consumed(future.result())
