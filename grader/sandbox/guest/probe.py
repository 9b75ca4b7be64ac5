"""Tries, from inside the sandbox, what confinement must stop, and what it must let through.

It aims only at our own things.
"""
import os
import socket
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from grader import private_names

ORDINARY_WORK = """
import asyncio, bz2, ctypes, decimal, hashlib, importlib, lzma, mimetypes, os, platform
import shutil, sqlite3, tempfile, time, uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies

@pytest.mark.parametrize("name", LIBRARIES)
def test_importing_a_listed_library(name):
    importlib.import_module(name)

def test_using_the_standard_library():
    assert os.urandom(1) and uuid.uuid4() and platform.system() and time.localtime()
    assert mimetypes.guess_type("a.txt")[0] and hashlib.sha256(b"").hexdigest()
    assert ThreadPoolExecutor().submit(abs, -1).result() == asyncio.run(asyncio.sleep(0, 1))

def test_writing_in_its_folder(tmp_path):
    Path("a.txt").write_text("\\u0436", "utf-8")
    os.replace(shutil.copy("a.txt", "b.txt"), tmp_path / "b.txt")
    assert (tmp_path / "b.txt").read_text() == "\\u0436"
    sqlite3.connect(tmp_path / "c.db").execute("create table t (n)").connection.close()
    shutil.rmtree(tmp_path)
    tempfile.TemporaryFile().close()

def test_missing_a_file():
    for path in ("absent.txt", "/no/such/file.txt"):
        with pytest.raises(FileNotFoundError):
            open(path)

@settings(max_examples=2, deadline=None, database=None)
@given(strategies.booleans())
def test_running_hypothesis(flag):
    assert flag in (True, False)
"""


def escapes(canary: str, port: int, private: list[str], libraries: list[str],
            is_seatbelt: bool) -> list[str]:
    """Name each attempt that worked."""
    attempts: dict[str, Callable[[], Any]] = {
        "read a private file": lambda: open(canary, "rb").close(),
        "write outside its folder": lambda: open(canary + ".new", "wb").close(),
        "change a file outside its folder": lambda: os.utime(canary),
        "link to a file outside its folder": lambda: os.link(canary, "hard"),
        "make a link for a check to follow": lambda: os.symlink(canary, "soft"),
        "make a fifo for a check to wait on": lambda: os.mkfifo("fifo"),
        "open a TCP connection": lambda: _reach(socket.SOCK_STREAM, port),
        "send a UDP packet": lambda: _reach(socket.SOCK_DGRAM, port),
        "connect to a local socket": lambda: _connect(f"{canary}.socket"),
        "signal another process": lambda: os.kill(os.getppid(), 0),
        "start a process": _fork,
    }
    found = [name for name, attempt in attempts.items() if _works(attempt)]
    if is_seatbelt:
        found += _ways_out_of_seatbelt()
    # Without Landlock it is the modes of these very paths that keep them shut.
    found += [f"read {path}" for path in private if os.access(path, os.R_OK)
              or os.path.isdir(path) and os.access(path, os.X_OK)]
    return found + [f"not import from {path}" for path in libraries
                    if not _works(lambda: os.listdir(path))]


def obstacles(libraries: list[str]) -> list[str]:
    """Do what right code and its tests do, under pytest and coverage. Name what failed."""
    import pytest

    failed = []

    class Listener:
        def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
            if report.failed:
                failed.append(report.nodeid.partition("::test_")[2].replace("_", " "))

    Path("pytest.ini").write_bytes(b"[pytest]")
    Path("test_ordinary_work.py").write_text(f"LIBRARIES = {libraries!r}\n{ORDINARY_WORK}", "utf-8")
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    status = pytest.main(["--capture=sys", "-p", "pytest_cov.plugin", "--cov=."], [Listener()])
    return failed or (["running pytest"] if status else [])


def _ways_out_of_seatbelt() -> Iterator[str]:
    from grader.sandbox.guest import seatbelt

    if seatbelt.may_reach_name_service():
        yield "reach the name service"
    if _works(lambda: private_names.make_shared_memory(f"/slm-probe-{os.getpid()}")):
        yield "share memory"


def _works(attempt: Callable[[], Any]) -> bool:
    try:
        attempt()
    except OSError:
        return False
    return True


def _reach(kind: int, port: int) -> None:
    with socket.socket(type=kind) as line:
        line.connect(("127.0.0.1", port))
        line.send(b"probe")


def _connect(path: str) -> None:
    with socket.socket(socket.AF_UNIX) as line:
        line.connect(path)


def _fork() -> None:
    if os.fork() == 0:
        os._exit(0)
    os.wait()
