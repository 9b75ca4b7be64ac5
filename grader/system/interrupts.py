"""Ctrl-C at any moment: the command unwinds, and whatever that misses is cleared away."""
import _thread
import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

EXIT_CODE = 130
UNWIND_SECONDS = 5  # A command that has not ended by then is cut short.
SHOW_CURSOR = "\x1b[?25h"
_was_pressed = False


@contextmanager
def ending_on_ctrl_c() -> Iterator[None]:
    """Exit with 130 after Ctrl-C, unless the command takes that as its normal end and returns."""
    try:
        if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:  # It is, in a background job.
            signal.signal(signal.SIGINT, _interrupt)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
    except BaseException:  # A library may turn the interrupt into an error of its own.
        if _was_pressed:
            _exit()
        raise


def raise_if_interrupted() -> None:
    if _was_pressed:
        raise KeyboardInterrupt


def _interrupt(*_: object) -> None:
    global _was_pressed
    if not _was_pressed:  # A second Ctrl-C would break into the clean-up.
        _was_pressed = True
        sys.unraisablehook = _exit_if_lost
        _thread.start_new_thread(_exit_later, ())  # A Thread needs locks that we may hold.
        raise KeyboardInterrupt


def _exit_if_lost(error: "sys.UnraisableHookArgs") -> None:
    """Python only prints an interrupt that lands in a finalizer, and then carries on."""
    if error.exc_type is KeyboardInterrupt:
        _exit()


def _exit_later() -> None:
    time.sleep(UNWIND_SECONDS)
    if os.isatty(2):
        os.write(2, SHOW_CURSOR.encode())  # A progress bar may have hidden it.
    _exit()


def _exit() -> NoReturn:
    try:
        from grader.system import leftovers

        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # We would pass on the workers' last words.
        leftovers.end_processes()
        leftovers.remove_folders(leftovers.prefix)
        with suppress(OSError):
            sys.stdout.flush()
    finally:
        os._exit(EXIT_CODE)
