"""Runs a student's file as `python FILE ARG...` would, in a sandbox that is used for no more."""
import gc
import io
import os
import pkgutil  # noqa: F401  runpy would import it for each program.
import runpy
import sys
from collections.abc import Callable

from grader import private_names
from grader.sandbox.guest import seeding, server


def run(command: list[str], typed: bytes, number: int,
        tell_printed: Callable[[str], None]) -> tuple[int, str, str]:
    """Return the exit status and both streams. What would be a traceback is raised as it is."""
    seeding.seed(number)  # Each run of a check draws other numbers.
    sys.stdin = io.TextIOWrapper(io.BytesIO(typed), "utf-8")
    status = 0
    try:
        sys.argv = command
        sys.path[0] = os.path.dirname(os.path.abspath(command[0]))
        runpy.run_path(os.path.abspath(command[0]), run_name="__main__")
    except SystemExit as end:
        if isinstance(end.code, int):
            status = end.code % 256
        elif end.code is not None:
            status = 1
            print(end.code, file=sys.stderr)
    except Exception:
        tell_printed(server.current().console.take()[0])
        raise
    private_names.run_exit_functions()
    gc.collect()  # This flushes the files that it left open.
    return status, *server.current().console.take()
