"""The parent of a sandbox that may start programs, on Linux. It runs none of a student's code.

It traces the sandbox and all that it starts, to count them as they are born, and so that the
kernel kills them all when it ends, however that comes about. See ptrace(2).
"""
import ctypes
import os
import resource
import signal
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from grader.sandbox.guest.programs import MAX_PROGRAMS, TOO_MANY_SIGNAL, end_programs, programs_of

# From linux/ptrace.h, linux/prctl.h and linux/wait.h.
CONTINUE, SEIZE, LISTEN = 7, 0x4206, 0x4208
FORKS, STOP = (1, 2), 128  # Events.
FOLLOW_ALL_AND_KILL_AT_EXIT = 0x2 | 0x4 | 0x8 | 0x100000
PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER, THREADS_TOO = 1, 36, 0x40000000


def fork_under_supervision(in_parent: Callable[[], None]) -> None:
    """Return in a new child. This process calls `in_parent`, and then only watches the child."""
    libc = ctypes.CDLL(None)
    libc.prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    libc.prctl(PR_SET_CHILD_SUBREAPER, 1)  # A program whose parent has ended is then still ours.
    gate, opener = os.pipe()
    child = os.fork()
    if child == 0:
        os.close(opener)
        os.read(gate, 1)  # Nothing runs before it is traced.
        os.close(gate)
        os.setsid()
        return
    # Where tracing is forbidden, the watchdog's count is the only one.
    is_traced = _ptrace(libc, SEIZE, child, FOLLOW_ALL_AND_KILL_AT_EXIT) == 0
    in_parent()
    os.close(opener)
    exit_code = _follow(libc, child)
    if not is_traced:
        end_programs(os.getpid())
    _end_with(exit_code)


def _follow(libc: ctypes.CDLL, child: int) -> int:
    at_most = 0  # Programs alive. To count them is slow, so that waits until it could matter.
    while True:
        pid, status = os.waitpid(-1, THREADS_TOO)
        if not os.WIFSTOPPED(status):
            if pid == child:
                return os.waitstatus_to_exitcode(status)
            continue
        event, number = status >> 16, os.WSTOPSIG(status)
        at_most += event in FORKS
        if at_most > MAX_PROGRAMS:
            at_most = len(programs_of(os.getpid(), but=child))
            if at_most > MAX_PROGRAMS:
                return -TOO_MANY_SIGNAL
        is_paused = event == STOP and number != signal.SIGTRAP
        _ptrace(libc, LISTEN if is_paused else CONTINUE, pid, 0 if event else number)


def _ptrace(libc: ctypes.CDLL, request: int, pid: int, value: int) -> int:
    return int(libc.ptrace(request, pid, None, ctypes.c_void_p(value)))


def _end_with(exit_code: int) -> NoReturn:
    """End as the sandbox did, since that is how the grader learns the cause."""
    if exit_code < 0:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(OSError):
            signal.signal(-exit_code, signal.SIG_DFL)
        os.kill(os.getpid(), -exit_code)
    os._exit(exit_code)
