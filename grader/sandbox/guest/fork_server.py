"""A warm process that holds nothing secret, and forks a sandbox whenever it is asked to.

Run as a program, with its settings as JSON. It also forks further servers, each of which imports
what one kind of sandbox needs. Where there is no fork, it is itself the sandbox.
"""
import gc
import importlib
import json
import os
import select
import signal
import socket
import sys
import tempfile
import traceback
import warnings
from contextlib import suppress
from types import ModuleType
from typing import Any

from grader.sandbox.guest import server
from grader.sandbox.guest.confine import Confinement, warm_blas
from grader.sandbox.guest.messages import NUMBER
from grader.system import scratch

# Imported before the fork, so that no student's first call pays for them.
COMMON = ["collections", "dataclasses", "itertools", "pathlib", "string", "unicodedata",
          "grader.sandbox.guest.probe"]
WARM_UP_AT = 3  # Forks. It would not pay for a single submission, which may be traced.


def main(settings: dict[str, Any], preload: list[str]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # It is a kill, not an error in a student's code.
    sys.path[:] = settings["libraries"]
    gc.set_threshold(50_000)  # A sandbox is short-lived, and collecting is a tenth of its time.
    sys.argv[:] = ["python"]
    for name in ("PYTHONPATH", "LD_LIBRARY_PATH"):
        os.environ.pop(name, None)
    try:
        _preload_all(COMMON + preload)
        confinement = Confinement(settings)
    except OSError:
        if os.path.isdir(settings["base"]):
            raise
        return  # The grader was stopped as we started, and has cleared our folder away.
    if not settings["fork"]:
        server.serve(os.dup(0), os.dup(1), confinement)
    try:
        _fork_on_request(socket.socket(fileno=0), confinement, [])
        if confinement.broker:
            confinement.broker.close()
    finally:
        with suppress(ChildProcessError):
            while os.wait():  # For the further servers, whose sandboxes are in our folder.
                pass
        scratch.remove(settings["base"])


def _preload_all(names: list[str]) -> list[ModuleType]:
    show, warnings.showwarning = warnings.showwarning, lambda *_: None  # Not for our user.
    modules = list(filter(None, map(_preload, names)))
    warnings.showwarning = show
    warm_blas()
    gc.freeze()  # Each child's garbage collector would otherwise touch, and so copy, every page.
    return modules


def _preload(name: str) -> ModuleType | None:
    """A library must load, but a part of one may need the settings that a test makes first."""
    top = name.partition(".")[0]
    importlib.import_module(name if top == "grader" else top)
    with suppress(Exception):
        return importlib.import_module(name)
    return None


def _fork_on_request(control: socket.socket, confinement: Confinement, modules: list[Any]) -> None:
    """A request is a number, and what it means depends on the descriptors that come with it.

    With two, answer with a new sandbox's id. With none, end that sandbox, and answer with its exit
    code. With one, fork a further server, which finds so many bytes of names to import on it.
    """
    children, forks = set(), 0
    with suppress(ConnectionError):
        # Without its broker this server ends, and with it its sandboxes. The grader starts again.
        watched: list[Any] = [control, confinement.broker] if confinement.broker else [control]
        while select.select(watched, [], [])[0] == [control]:
            request, pipes, _, _ = socket.recv_fds(control, NUMBER.size, 2)
            if not request:
                break
            number, = NUMBER.unpack(request)
            if len(pipes) == 1:
                _fork_server(control, pipes[0], number, confinement)
                continue
            if pipes:
                forks += 1
                if forks == WARM_UP_AT:
                    _warm_up(modules)
                answer = _fork(pipes, confinement)
                children.add(answer)
            else:
                children.remove(number)
                answer = _end(number, confinement)
            control.sendall(NUMBER.pack(answer))
    for child in children:  # The grader is gone, and nothing may outlive it.
        _end(child, confinement)


def _fork_server(control: socket.socket, line: int, size: int, confinement: Confinement) -> None:
    if os.fork():
        return os.close(line)
    try:
        os.dup2(line, control.fileno())
        os.close(line)
        names = control.recv(size, socket.MSG_WAITALL).decode().split()
        _fork_on_request(control, confinement, _preload_all(names))
    except Exception:
        if os.path.isdir(os.environ["HOME"]):  # Else the grader was stopped, and has cleared it.
            traceback.print_exc()
    finally:
        os._exit(0)


def _warm_up(modules: list[Any]) -> None:
    """Let each preloaded module that can do so fill its caches, on input of its own."""
    for module in modules:
        if warm_up := vars(module).get("warm_up"):
            home = os.getcwd()
            with tempfile.TemporaryDirectory(dir=home) as folder:
                os.chdir(folder)
                warm_up()
                os.chdir(home)
    gc.freeze()


def _fork(pipes: list[int], confinement: Confinement) -> int:
    child = os.fork()
    if child == 0:
        server.serve(pipes[0], pipes[1], confinement)
    for pipe in pipes:
        os.close(pipe)
    return child


def _end(child: int, confinement: Confinement) -> int:
    with suppress(OSError):  # On macOS, a sandbox that starts programs leads a group.
        os.killpg(child, 9)
    os.kill(child, 9)
    status = os.waitpid(child, 0)[1]
    confinement.sweep(child)
    return os.waitstatus_to_exitcode(status)


if __name__ == "__main__":
    main(json.loads(sys.argv[1]), sys.argv[2:])
    os._exit(0)
