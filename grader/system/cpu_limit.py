"""A limit on the CPU time of code that runs in this very process."""
import _thread
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def cpu_limit(seconds: float, stop: Callable[[], object]) -> Iterator[None]:
    """Call `stop` once the time is spent, and each second after that. It should raise."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    if os.name == "nt":
        with _polled_timer(seconds, stop):
            yield
        return
    signal.signal(signal.SIGVTALRM, lambda *_: stop())
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds, 1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


@contextmanager
def _polled_timer(seconds: float, handler: Callable[[], object]) -> Iterator[None]:
    """Windows has no timer of CPU time, so a thread reads the clock, and fakes the signal."""
    is_over, deadline = threading.Event(), time.process_time() + seconds

    def poll() -> None:
        while not is_over.wait(1):
            if time.process_time() > deadline:
                _thread.interrupt_main(signal.SIGTERM)

    signal.signal(signal.SIGTERM, lambda *_: is_over.is_set() or handler())
    threading.Thread(target=poll, daemon=True).start()
    try:
        yield
    finally:
        is_over.set()
