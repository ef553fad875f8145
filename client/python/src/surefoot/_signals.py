"""Lets workers finish their bodies before SIGTERM or Ctrl-C ends the process."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

_DEFAULTS: dict[int, Any] = {
    signal.SIGTERM: signal.SIG_DFL,
    signal.SIGINT: signal.default_int_handler,
}
_stops: list[Callable[[], object]] = []
_caught: list[int] = []


@contextmanager
def deferring_signals(stop: Callable[[], object]) -> Iterator[None]:
    """A signal with no handler of the program's calls `stop`, and takes its usual effect once the
    last such block has ended. A second one takes it at once. Only the main thread has signals.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    for number, default in _DEFAULTS.items():
        if signal.getsignal(number) is default:
            signal.signal(number, _defer)
    _stops.append(stop)
    try:
        yield
    finally:
        _stops.remove(stop)
        if not _stops:
            _restore()
            if _caught:
                signal.raise_signal(_caught.pop())


def _defer(number: int, frame: object) -> None:
    _restore()
    _caught[:] = [number]
    for stop in _stops:
        stop()


def _restore() -> None:
    for number, default in _DEFAULTS.items():
        if signal.getsignal(number) is _defer:
            signal.signal(number, default)
