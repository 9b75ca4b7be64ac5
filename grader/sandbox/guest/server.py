"""The sandbox's side of the pipe: it makes each call that it is asked for, and tells the result."""
import os
import signal
import sys
import tempfile
from functools import reduce
from importlib import import_module, util
from typing import Any, NoReturn

from grader.sandbox.guest import failure, interface, probe, program, scratch, seeding
from grader.sandbox.guest.confine import Confinement
from grader.sandbox.guest.console import Console
from grader.sandbox.guest.imports import ImportRule
from grader.sandbox.guest.snapshot import Snapshot
from grader.sandbox.guest.wire import Wire


class _Made:
    """What a constructor gives is sent as an object, even if its class extends dict or list."""

    def __init__(self, instance: Any) -> None:
        self.instance = instance


class Server:
    """Requests name a module of the student's, or "self", which is this object."""

    interface, probe, program, scratch = interface, probe, program, scratch

    def __init__(self, incoming: int, outgoing: int) -> None:
        self.incoming, self.outgoing = open(incoming, "rb"), open(outgoing, "wb")
        self.wire = Wire(self._refer, self._resolve)
        self.objects: dict[int, Any] = {}
        self.console = Console()
        self.number = 0
        self.is_calling = False

    def start(self, confinement: Confinement) -> None:
        top, observers, libraries = self.wire.loads(self.incoming.readline())
        folder = os.path.join(top, scratch.WORK)
        self.observers = observers and _load_observers(observers)
        self.folder = tempfile.tempdir = os.environ["HOME"] = os.environ["TMPDIR"] = folder
        os.chdir(folder)
        lacks = confinement.enter(top)
        sys.path.insert(0, folder)
        sys.dont_write_bytecode = True
        if hasattr(signal, "SIGUSR1"):
            signal.signal(signal.SIGUSR1, self._interrupt)
        seeding.seed()
        ImportRule(folder, libraries).enforce()
        self.snapshot = Snapshot(folder)
        self._send("value", [os.getpid(), lacks, confinement.changes_user, dir(self.observers)])

    def answer_requests(self) -> None:
        for line in self.incoming:
            self.number += 1
            try:
                try:
                    self.is_calling = True
                    function, args, options = self.wire.loads(line)
                    result = function(*args, **options)
                    answer = self._encode("value", _Made(result) if isinstance(function, type)
                                          else result)
                finally:
                    self.is_calling = False
            except BaseException as error:
                answer = self._encode("failure", failure.describe(error, self.folder))
            self._write(answer)

    def refresh(self) -> bool:
        self.objects.clear()
        self.console = Console()
        return self.snapshot.restore()

    def load(self, module: str) -> None:
        import_module(module)

    def identity(self, value: Any) -> Any:
        return value

    def announce(self, event: Any) -> None:
        """Tell the other side something while a call goes on."""
        was_calling, self.is_calling = self.is_calling, False  # An interrupt would tear the line.
        self._send("event", event)
        self.is_calling = was_calling

    def _resolve(self, reference: list[Any]) -> Any:
        root, *path = reference
        if isinstance(root, int):
            return reduce(getattr, path, self.objects[root])
        return reduce(getattr, path, self if root == "self" else import_module(root))

    def _refer(self, value: Any) -> list[Any]:
        value = value.instance if isinstance(value, _Made) else value
        self.objects[id(value)] = value
        return [id(value), type(value).__name__]

    def _encode(self, kind: str, body: Any) -> bytes:
        return self.wire.dumps([self.number, kind, body, self.console.take_printed()])

    def _send(self, kind: str, body: Any) -> None:
        self._write(self._encode(kind, body))

    def _write(self, line: bytes) -> None:
        self.outgoing.write(line)
        self.outgoing.flush()

    def _interrupt(self, *_: Any) -> None:
        if self.is_calling:
            raise failure.Interrupted


def serve(incoming: int, outgoing: int, confinement: Confinement) -> NoReturn:
    try:
        null = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1):
            os.dup2(null, stream)
        server = Server(incoming, outgoing)
        if not server.incoming.peek():
            raise BrokenPipeError
        server.start(confinement)
        os.dup2(null, 2)  # Only now, so that a fault of ours above is seen.
        server.answer_requests()
    except BrokenPipeError:
        pass  # The grader was stopped, and there is nobody left to tell.
    except BaseException:
        import traceback
        traceback.print_exc(file=sys.__stderr__)
    os._exit(1)


def _load_observers(path: str) -> Any:
    spec = util.spec_from_file_location("observers", path)
    assert spec and spec.loader
    module = util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
