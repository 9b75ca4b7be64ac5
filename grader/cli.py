"""The `slm` command: its exit codes, and what it says when it fails."""
import gc
import io
import sys

from grader.errors import UsageError, describe
from grader.system.interrupts import ending_on_ctrl_c, raise_if_interrupted


def main() -> None:
    if sys.platform == "win32" and not sys.flags.utf8_mode:
        sys.exit(_run_in_utf8_mode())
    with ending_on_ctrl_c():
        _run()


def _run_in_utf8_mode() -> int:
    """Start again, so that a check that names no encoding writes what it would on Linux."""
    import signal
    import subprocess

    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C reaches the new process too.
    return subprocess.call([sys.executable, "-X", "utf8", *sys.orig_argv[1:]])


def _run() -> None:
    # By default, collecting garbage takes a tenth of the start-up. Old garbage must still go soon.
    gc.set_threshold(50_000, 2, 1)
    import click  # Imported late, so that Ctrl-C during the import is handled too.

    from grader.commands import app

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A terminal may not have every character.
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="slm", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except UsageError as error:
        _complain(str(error))
        sys.exit(2)
    except Exception as error:
        _complain(f"The grader failed, so there is no score. {describe(error)}")
        if sys.flags.dev_mode:
            raise
        sys.exit(3)
    finally:
        gc.freeze()  # This skips the slow garbage collection that Python does at exit.


def _complain(message: str) -> None:
    raise_if_interrupted()  # The error is then only what became of the Ctrl-C.
    from grader.report.github import commands_off

    with commands_off(sys.stderr):  # The message may quote a student.
        print(f"slm: {message}", file=sys.stderr)
