"""Tries, from inside the sandbox, what confinement must stop. It aims only at our own things."""
import os
import socket
from collections.abc import Callable
from typing import Any


def escapes(canary: str, port: int, private: list[str], libraries: list[str]) -> list[str]:
    """Name each attempt that worked."""
    attempts: dict[str, Callable[[], Any]] = {
        "read a private file": lambda: open(canary, "rb").close(),
        "write outside its folder": lambda: open(canary + ".new", "wb").close(),
        "change a file outside its folder": lambda: os.utime(canary),
        "open a TCP connection": lambda: _reach(socket.SOCK_STREAM, port),
        "send a UDP packet": lambda: _reach(socket.SOCK_DGRAM, port),
        "signal another process": lambda: os.kill(os.getppid(), 0),
        "start a process": _fork,
    }
    found = [name for name, attempt in attempts.items() if _works(attempt)]
    # Without Landlock it is the modes of these very paths that keep them shut.
    found += [f"read {path}" for path in private if os.access(path, os.R_OK)
              or os.path.isdir(path) and os.access(path, os.X_OK)]
    return found + [f"not import from {path}" for path in libraries
                    if not _works(lambda: os.listdir(path))]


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


def _fork() -> None:
    if os.fork() == 0:
        os._exit(0)
    os.wait()
