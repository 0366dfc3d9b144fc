"""Sharing the rows of an array among threads. It pays for work that releases the GIL, as kernels and torch do."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Result = TypeVar("Result")


class Threads:
    """The caller and `count - 1` helpers. Unlike torch's threads, they sleep when they have no work."""

    def __init__(self, count: int) -> None:
        self.count = count
        self.helpers = ThreadPoolExecutor(count - 1) if count > 1 else None

    def map(self, work: Callable[[slice], Result], rows: int, fewest_rows: int = 256) -> list[Result]:
        """Call `work` on a few slices of at least `fewest_rows`, which depend only on the rows and the threads."""
        count = min(self.count, rows // fewest_rows)
        if count <= 1 or self.helpers is None:
            return [work(slice(0, rows))]
        first, *others = (slice(rows * part // count, rows * (part + 1) // count) for part in range(count))
        given = [self.helpers.submit(work, part) for part in others]
        results = [work(first)]
        # The caller takes over the slice of a helper that has found no core by now.
        return results + [work(part) if its.cancel() else its.result() for part, its in zip(others, given, strict=True)]
