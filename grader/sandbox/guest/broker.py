"""A process to which the kernel hands some of each sandbox's calls: see seccomp_unotify(2).

It runs none of a student's code, and has no privilege that a sandbox lacks, other than being
outside Landlock. One serves all the sandboxes of a fork server, and ends with them. A sandbox that
starts programs is served by its supervisor, since only an ancestor may read a program's memory.
"""
import ctypes
import errno
import fcntl
import os
import select
import signal
import socket
import struct
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import NamedTuple

from grader.sandbox.guest import syscalls
from grader.sandbox.guest.file_calls import PATH_MAX, FileCall
from grader.sandbox.guest.programs import programs_of

# From linux/seccomp.h. A request holds its id, the thread, the call's number and six arguments.
REQUEST, RESPONSE = struct.Struct("=QI4xi12x6Q"), struct.Struct("=QqiI")
RECEIVE, SEND, CONTINUE = 0xC0502100, 0xC0182101, 1


class Client(NamedTuple):
    memory: int
    folder: bytes


class Broker:
    def __init__(self, calls: Collection[str]) -> None:
        self._names = {syscalls.number_of(name): name for name in calls}
        self._filter = syscalls.handing_over(calls)

    def open_line(self) -> None:
        """Do this before the broker and its sandboxes part ways."""
        self._line, self._far_end = socket.socketpair(type=socket.SOCK_SEQPACKET)

    def start(self, restrict: Callable[[], None]) -> None:
        """Start the process, which first calls `restrict` to take on a sandbox's limits."""
        self.open_line()
        self._pid = os.fork()
        if self._pid == 0:
            try:
                os.closerange(0, 2)  # Held open, they would hide the fork server's death.
                restrict()
                self.serve()
            finally:
                os._exit(0)
        self._far_end.close()

    def leave(self) -> None:
        self._line.close()

    def fileno(self) -> int:
        """Return a descriptor that becomes readable if the broker dies."""
        return self._line.fileno()

    def close(self) -> None:
        os.kill(self._pid, signal.SIGKILL)
        os.waitpid(self._pid, 0)

    def attach(self, folder: str) -> bool:
        """Hand the calls of this process, a sandbox, to the broker. Return whether that worked."""
        self._far_end.close()
        with self._line, open("/proc/self/mem", "rb", buffering=0) as memory:
            try:
                listener = self._filter.load(with_listener=True)
            except OSError:  # A process can have only one listener, and a container may be it.
                return False
            # The listener stays open here too, so that if the broker is killed a call waits, and
            # does not fail. The sandbox cannot answer on it, as seccomp denies those ioctls.
            try:
                socket.send_fds(self._line, [os.fsencode(folder)], [listener, memory.fileno()])
            except ConnectionError:  # The broker was killed. Share its end, and be started again.
                os.kill(os.getpid(), signal.SIGKILL)
        return True

    def serve(self) -> None:
        self._line.close()
        libc, line = ctypes.CDLL(None, use_errno=True), self._far_end
        clients: dict[int, Client] = {}
        poller = select.poll()
        poller.register(line, select.POLLIN)
        is_accepting = True
        while is_accepting or clients:
            for fd, event in poller.poll():
                if fd not in clients:
                    folder, fds, _, _ = socket.recv_fds(line, PATH_MAX, 2)
                    if is_accepting := bool(folder):
                        listener, memory = fds
                        clients[listener] = Client(memory, folder)
                        poller.register(listener, select.POLLIN)
                    else:
                        poller.unregister(line)
                elif event & select.POLLIN:
                    with suppress(FileNotFoundError):  # The caller was interrupted or killed.
                        self._answer(libc, fd, clients[fd])
                elif event & select.POLLHUP:
                    poller.unregister(fd)
                    os.close(clients.pop(fd).memory)
                    os.close(fd)

    def _answer(self, libc: ctypes.CDLL, listener: int, client: Client) -> None:
        request = fcntl.ioctl(listener, RECEIVE, bytes(REQUEST.size))
        request_id, thread, number, *args = REQUEST.unpack(request)
        code = flags = 0
        try:
            flags = self._perform(libc, self._names[number], thread, args, client)
        except OSError as error:
            code = error.errno or errno.EIO
        fcntl.ioctl(listener, SEND, RESPONSE.pack(request_id, 0, -code, flags))

    def _perform(self, libc: ctypes.CDLL, name: str, thread: int, args: list[int],
                 client: Client) -> int:
        with FileCall(libc, thread, client.memory, client.folder) as call:
            getattr(call, name)(*args)
        return 0


class ProgramBroker(Broker):
    """Serves, in their supervisor, one sandbox and its programs. They may signal each other."""

    def _perform(self, libc: ctypes.CDLL, name: str, thread: int, args: list[int],
                 client: Client) -> int:
        if name not in syscalls.SIGNALLING:
            with open(f"/proc/{thread}/mem", "rb", buffering=0) as memory:
                return super()._perform(libc, name, thread, args,
                                        client._replace(memory=memory.fileno()))
        target = ctypes.c_int(args[0]).value
        if target == -1 or target and not _is_ours(target):
            raise OSError(errno.EPERM, "")
        return CONTINUE


def _is_ours(target: int) -> bool:
    """A negative number is a group. No group holds both our processes and others."""
    ours = {program.pid for program in programs_of(os.getpid())}
    if target > 0:
        os.getpgid(target)  # This tells the caller if there is no such process.
        return target in ours
    for pid in ours:
        with suppress(ProcessLookupError):
            if os.getpgid(pid) == -target:
                return True
    raise OSError(errno.ESRCH, "")
