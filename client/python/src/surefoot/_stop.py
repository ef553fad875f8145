from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Stop:
    """Ends the calls that were given it. `set` is safe from any thread and in a signal handler."""

    def __init__(self) -> None:
        self.is_set = False
        self._listeners: list[Callable[[], object]] = []

    def set(self) -> None:
        self.is_set = True
        for listener in self._listeners.copy():
            listener()

    @contextmanager
    def calling(self, listener: Callable[[], object]) -> Iterator[None]:
        """Calls `listener`, at least once, if this is set before the block ends."""
        self._listeners.append(listener)
        try:
            if self.is_set:
                listener()
            yield
        finally:
            self._listeners.remove(listener)
