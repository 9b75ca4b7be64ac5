"""The system calls that a student's code may make. All others fail with "not permitted".

So there is no network, no signal to an outside process and no raising of a limit. Only checks that
run beside the code may start programs. No call is faked: each either does its work or fails.
"""
import ctypes
import errno
import os
import signal
import socket
import stat
import termios
from collections.abc import Collection, Iterable
from itertools import product

import pyseccomp as seccomp

from grader.sandbox.guest.file_calls import ATTRIBUTE_CALLS, MOVING_CALLS

ALLOWED = """
    read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek
    close dup dup2 dup3 pipe pipe2 eventfd2 creat umask
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents64
    getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat symlink symlinkat
    ftruncate fsync fdatasync flock sendfile copy_file_range fadvise64 statfs fstatfs
    brk mmap munmap mremap mprotect madvise msync mbind membarrier
    futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigpending rt_sigtimedwait
    sigaltstack restart_syscall alarm pause getitimer setitimer
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait
    sendto recvfrom shutdown getsockname getpeername getsockopt
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage
    getpid getppid gettid getuid geteuid getgid getegid getgroups getresuid getresgid getpgrp
    getrlimit getpriority uname sysinfo getrandom exit exit_group
""".split()
FOR_PROGRAMS = """
    fork vfork execve wait4 waitid pidfd_open setsid setpgid getpgid getsid arch_prctl
    timer_create timer_settime timer_gettime timer_delete setresuid setresgid
""".split()
SIGNALLING = {"kill": 1, "tgkill": 2}  # Which argument is the signal.
# These fail as on a file system that has no extended attributes, which shutil expects.
UNSUPPORTED = [f"{prefix}{verb}xattr" for prefix in ("", "l", "f")
               for verb in ("list", "get", "set", "remove")]
# Not F_SETOWN, which sends signals. In order: DUPFD, the flags, the locks, DUPFD_CLOEXEC.
FCNTL_COMMANDS = (0, 1, 2, 3, 4, 5, 6, 7, 36, 37, 38, 1030)
IOCTL_COMMANDS = (termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO, termios.FIONREAD,
                  termios.TCGETS, termios.TIOCGWINSZ)
FICLONE, CLONE_THREAD, CLONE_FILES = 0x40049409, 0x10000, 0x400
# A new process is an ordinary child: no thread, no new namespace, and not hidden from its tracer.
NOT_FOR_A_CHILD, EXIT_SIGNAL = 0x7E020000 | 0x800000 | CLONE_THREAD, 0xFF
FILE_TYPE, SOCKET_TYPE, INT = 0o170000, 0xF, 0xFFFFFFFF  # Masks.
PR_SET_NO_NEW_PRIVS, SET_MODE_FILTER, NEW_LISTENER, WAIT_KILLABLE_RECV = 38, 1, 8, 32
INSTRUCTION_BYTES = 8


class _Program(ctypes.Structure):
    _fields_ = [("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p)]


class Filter:
    """Compiled once, and loaded by each sandbox. Of several, the strictest answer counts."""

    def __init__(self, rules: seccomp.SyscallFilter) -> None:
        reader, writer = os.pipe()  # It holds more than the longest program.
        with open(writer, "wb") as stream:
            rules.export_bpf(stream)
        with open(reader, "rb") as source:
            code = source.read()
        self._program = _Program(len(code) // INSTRUCTION_BYTES, code)

    def load(self, with_listener: bool = False) -> int:
        """Return the descriptor on which calls are handed over, if one is asked for."""
        libc = ctypes.CDLL(None, use_errno=True)
        libc.prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        # From Linux 5.19, a signal can be kept from interrupting a call that is being answered.
        for flags in (NEW_LISTENER | WAIT_KILLABLE_RECV, NEW_LISTENER) if with_listener else (0,):
            result: int = libc.syscall(number_of("seccomp"), SET_MODE_FILTER, flags,
                                       ctypes.byref(self._program))
            code = ctypes.set_errno(0)  # The landlock package would take it for its own error.
            if result >= 0:
                return result
        raise OSError(code, os.strerror(code))


def number_of(name: str) -> int:
    """Return a call's number, which is negative where this processor has no such call."""
    return int(seccomp.resolve_syscall(seccomp.Arch.NATIVE, name))


def allow_list(with_programs: bool = False) -> Filter:
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def allow(name: str, *conditions: seccomp.Arg) -> None:
        _add(rules, seccomp.ALLOW, name, *conditions)

    # Other filters hand the calls on files to the broker, and keep signals inside.
    for name in (*ALLOWED, *ATTRIBUTE_CALLS, *MOVING_CALLS, *SIGNALLING):
        allow(name)
    for name in UNSUPPORTED:
        _add(rules, seccomp.ERRNO(errno.ENOTSUP), name)
    for command in FCNTL_COMMANDS:
        allow("fcntl", seccomp.Arg(1, seccomp.EQ, command))
    for command in IOCTL_COMMANDS:
        allow("ioctl", seccomp.Arg(1, seccomp.EQ, command))
    _add(rules, seccomp.ERRNO(errno.ENOTSUP), "ioctl", seccomp.Arg(1, seccomp.EQ, FICLONE))
    # Before Linux 6.2, Landlock lets a file that is opened only for reading be truncated.
    for mask, flags in ((os.O_TRUNC, 0), (3, os.O_WRONLY), (3, os.O_RDWR)):
        allow("open", seccomp.Arg(1, seccomp.MASKED_EQ, mask, flags))
        allow("openat", seccomp.Arg(2, seccomp.MASKED_EQ, mask, flags))
    for kind in (0, stat.S_IFREG, stat.S_IFIFO):
        allow("mknod", seccomp.Arg(1, seccomp.MASKED_EQ, FILE_TYPE, kind))
        allow("mknodat", seccomp.Arg(2, seccomp.MASKED_EQ, FILE_TYPE, kind))
    allow("fallocate", seccomp.Arg(1, seccomp.EQ, 0))  # Other modes take space that no size shows.
    # asyncio needs a pair. Unlike a datagram socket, a stream can reach only its other end.
    allow("socketpair", seccomp.Arg(0, seccomp.EQ, socket.AF_UNIX),
          seccomp.Arg(1, seccomp.MASKED_EQ, SOCKET_TYPE, socket.SOCK_STREAM))
    allow("sched_setaffinity", seccomp.Arg(0, seccomp.EQ, 0))  # Its own only.
    allow("prlimit64", seccomp.Arg(2, seccomp.EQ, 0))  # To read a limit only.
    # All threads share one table of descriptors, which the disk limit reads.
    thread = CLONE_THREAD | CLONE_FILES
    allow("clone", seccomp.Arg(0, seccomp.MASKED_EQ, thread, thread))
    if with_programs:
        for name in FOR_PROGRAMS:
            allow(name)
        allow("clone", seccomp.Arg(0, seccomp.MASKED_EQ, NOT_FOR_A_CHILD | EXIT_SIGNAL,
                                   signal.SIGCHLD))
        allow("prlimit64", seccomp.Arg(0, seccomp.EQ, 0))  # Its own, which it can only lower.
    allow("close_range", seccomp.Arg(2, seccomp.EQ, 0))
    # Its flags cannot be seen. With this answer, libc uses clone.
    _add(rules, seccomp.ERRNO(errno.ENOSYS), "clone3")
    return Filter(rules)


def signals_only_to(pid: int, never: Collection[int]) -> Filter:
    rules, refuse = seccomp.SyscallFilter(seccomp.ALLOW), seccomp.ERRNO(errno.EPERM)
    for name, position in SIGNALLING.items():
        _add(rules, refuse, name, seccomp.Arg(0, seccomp.NE, pid))
        for number in never:
            _add(rules, refuse, name, seccomp.Arg(position, seccomp.MASKED_EQ, INT, number))
    return Filter(rules)


def no_signals_to(pid: int, never: Collection[int]) -> Filter:
    """Keep these signals from a process and from its group. The broker decides on the rest."""
    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    for (name, position), target, number in product(SIGNALLING.items(), (pid, -pid, 0, -1), never):
        _add(rules, seccomp.ERRNO(errno.EPERM), name,
             seccomp.Arg(0, seccomp.MASKED_EQ, INT, target & INT),
             seccomp.Arg(position, seccomp.MASKED_EQ, INT, number))
    return Filter(rules)


def plain_files_only() -> Filter:
    """Root hands a shared folder from one sandbox's user to the next, and must meet no link."""
    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    for name in ("symlink", "symlinkat", "mknod", "mknodat"):
        _add(rules, seccomp.ERRNO(errno.EPERM), name)
    return Filter(rules)


def handing_over(calls: Iterable[str]) -> Filter:
    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    for name in calls:
        _add(rules, seccomp.NOTIFY, name)
    return Filter(rules)


def _add(rules: seccomp.SyscallFilter, action: int, name: str, *conditions: seccomp.Arg) -> None:
    if number_of(name) >= 0:
        rules.add_rule(action, name, *conditions)
