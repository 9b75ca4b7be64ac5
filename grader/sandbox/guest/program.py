"""Runs a student's file as `python FILE ARG...` would. A sandbox cannot start a real process."""
import io
import os
import runpy
import sys
from contextlib import redirect_stderr

KEPT_CHARACTERS = 2000


def python(file: str, *args: str) -> dict[str, int | str]:
    """Return the exit status and standard error. What would be a traceback is raised as it is."""
    usual_argv, sys.argv = sys.argv, [file, *args]
    if logging := sys.modules.get("logging"):
        logging.root.handlers.clear()  # They would write to the stream of an earlier run.
    written = io.BytesIO()
    stream = io.TextIOWrapper(written, "utf-8", "backslashreplace", write_through=True)
    status, farewell = 0, ""
    try:
        with redirect_stderr(stream):
            runpy.run_path(os.path.abspath(file), run_name="__main__")
    except SystemExit as end:
        if isinstance(end.code, int):
            status = end.code % 256
        elif end.code is not None:
            status, farewell = 1, str(end.code)
    finally:
        sys.argv = usual_argv
    errors = written.getvalue().decode(errors="replace") + farewell
    return {"status": status, "errors": errors[-KEPT_CHARACTERS:]}
