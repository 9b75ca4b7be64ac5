"""The sandbox's side of the pipe: it does what it is asked, and tells the result."""
import os
import signal
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module, util
from types import FrameType
from typing import Any, NoReturn

from grader.sandbox.guest import failure, seeding
from grader.sandbox.guest.confine import Confinement
from grader.sandbox.guest.console import Console
from grader.sandbox.guest.imports import ImportRule
from grader.sandbox.guest.loops import loops_on
from grader.sandbox.guest.messages import (Call, Channel, Event, Loops, Message, Ready, Reply,
                                           Request, Result, Start)
from grader.sandbox.guest.snapshot import Snapshot
from grader.sandbox.guest.student_files import StudentFiles
from grader.sandbox.guest.tracer import Tracer
from grader.system import scratch

OBSERVERS = "grader.observers"
_process_id = os.getpid  # A test may patch it.
_servers: list["Server"] = []


class Server:
    serve: Callable[[Request], Reply]  # The link sets it, where checks run apart.

    def __init__(self, channel: Channel, start: Start, confinement: Confinement) -> None:
        self._channel = channel
        self._is_working = self._missed_interrupt = False
        self.console = Console()
        self.folder = os.path.join(start.folder, scratch.WORK)
        observers = _load_observers(start.observers) if start.observers else {}
        tempfile.tempdir = os.environ["HOME"] = os.environ["TMPDIR"] = self.folder
        os.chdir(self.folder)
        lacks = confinement.enter(start, channel.close)
        sys.path.insert(0, self.folder)
        sys.dont_write_bytecode = True
        seeding.seed()
        self.files = StudentFiles(self.folder, start.check_files)
        self.tracer = Tracer(self.files)
        ImportRule(self.files, start.libraries).enforce()
        if hasattr(signal, "SIGUSR1"):
            signal.signal(signal.SIGUSR1, self._interrupt)
            signal.signal(signal.SIGURG, self._tell_loops)
        self.snapshot = Snapshot(self.folder)
        self.observers = observers
        self.named_observers = {f"{OBSERVERS}:{name}": each for name, each in observers.items()}
        self._pid = os.getpid()
        root = confinement.supervisor or self._pid if start.starts_programs else 0
        self._ready = Ready(self._pid, root, lacks, confinement.changes_user, list(observers))

    def answer_requests(self) -> None:
        message = self._exchange(self._ready)
        while True:
            message = self._exchange(self.serve(message) if isinstance(message, Request)
                                     else self._answer(message))

    def _answer(self, call: Call) -> Result:
        module, _, name = call.function.partition(":")
        try:
            args = [*call.args, self._announce] if call.announces else call.args
            function = (self.named_observers.get(call.function)
                        or getattr(import_module(module), name))
            return Result(function(*args))
        except BaseException as error:
            return Result(raised=failure.describe(error, self.folder))

    def _announce(self, event: Any) -> None:
        self._send(Event(event))
        self._is_working = True

    def _tell_loops(self, _: int, frame: FrameType | None) -> None:
        if self._is_working:
            self._is_working = self._missed_interrupt = False
            with suppress(RecursionError, MemoryError):  # The code may be close to either limit.
                self._send(Loops(loops_on(frame, self.files)))
            self._is_working = True
            if self._missed_interrupt:
                self._interrupt()

    def _exchange(self, message: Message) -> Any:
        self._send(message)
        if (body := self._channel.read()) is None:
            os._exit(1)  # The grader was stopped, and there is nobody left to tell.
        self._is_working = True
        return self._channel.unpack(body)

    def _send(self, message: Message) -> None:
        self._is_working = False  # An interrupt would now tear the message.
        if _process_id() != self._pid:  # Code has forked, and the copy has come back to us.
            os._exit(1)
        self._channel.write(self._channel.pack(message))

    def _interrupt(self, *_: Any) -> None:
        if self._is_working:
            raise failure.Interrupted
        self._missed_interrupt = True


def current() -> Server:
    return _servers[0]


def serve(incoming: int, outgoing: int, confinement: Confinement) -> NoReturn:
    try:
        null = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1):
            os.dup2(null, stream)
        channel = Channel(open(incoming, "rb"), open(outgoing, "wb"))
        if body := channel.read():
            start = channel.unpack(body)
            assert isinstance(start, Start)
            _servers.append(Server(channel, start, confinement))
            os.dup2(null, 2)  # Until here, a fault of ours is shown to the user.
            current().answer_requests()
    except BrokenPipeError:
        pass  # The grader was stopped, and there is nobody left to tell.
    except BaseException:
        import traceback
        traceback.print_exc(file=sys.__stderr__)
    finally:
        os._exit(1)


def _load_observers(path: str) -> dict[str, Any]:
    """Return their names. They are not in sys.modules, where one line could replace them."""
    spec = util.spec_from_file_location(OBSERVERS, path)
    assert spec and spec.loader
    module = sys.modules[OBSERVERS] = util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return vars(sys.modules.pop(OBSERVERS))
