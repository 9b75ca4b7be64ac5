"""Locks a process in before it runs anything of a student's.

Landlock fences off the files, and a broker makes the calls that it cannot fence. Where the kernel
has no Landlock, root takes an unprivileged user id, and file modes do that job. Seccomp shuts off
the rest. On macOS, Seatbelt does it all. Nothing here is taken on trust: the probe tries it before
any grading.
"""
import ctypes
import os
import signal
import stat
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grader.sandbox.guest.messages import Start
from grader.sandbox.guest.programs import MAX_PROGRAMS
from grader.system import scratch

if TYPE_CHECKING:
    from grader.sandbox.guest.broker import Broker
    from grader.sandbox.guest.syscalls import Filter

MB = 1_000_000
OPEN_FILES = 256
THREAD_STACK = 2 * 2 ** 20  # At the usual 8 MB, a pool of threads would use up the memory limit.
BLAS_SIDE = 128  # OpenBLAS multiplies smaller matrices without its buffers.
NO_LIBSECCOMP, NO_LANDLOCK = "libseccomp is not installed", "this kernel has no Landlock"
NO_BROKER = "seccomp cannot hand calls over here, as under another program that intercepts them"
NO_METHOD = "the grader has no sandbox for this system"
SYSTEM_FILES = ["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache",
                "/etc/localtime", "/usr/share/zoneinfo", "/usr/share/fonts", "/etc/mime.types",
                "/dev/urandom", "/dev/random", "/dev/zero"]
# Libraries such as scikit-learn look in these for the machine's size, and for what they loaded.
MACHINE_FILES = ["/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/sys/devices/system/cpu",
                 "/sys/fs/cgroup/cpu.max", "/sys/fs/cgroup/cpu"]
OWN_FILES = ["/proc/self/maps", "/proc/self/stat", "/proc/self/statm", "/proc/self/status"]
PROGRAM_FILES = ["/bin", "/usr/bin", "/usr/local/bin", "/usr/libexec", "/usr/share/locale",
                 sys.executable, os.path.dirname(sys.executable),
                 os.path.join(sys.prefix, "pyvenv.cfg")]
THREADS_EACH = 4
# No crash raises one of these, and confined code may not send them, so they come from outside.
OUTSIDE_SIGNALS = {number for number in signal.Signals
                   if number.name in ("SIGKILL", "SIGTERM", "SIGHUP", "SIGINT", "SIGQUIT")}
SHARED_FOLDERS = ["/tmp", "/var/tmp", "/dev/shm", "/run/lock"]
PR_SET_PDEATHSIG, PR_SET_DUMPABLE, CAPABILITY_VERSION = 1, 4, 0x20080522


class Confinement:
    """Prepared once, in the fork server, and entered by each child."""

    def __init__(self, settings: dict[str, Any]) -> None:
        self.limits = settings["limits"]
        self.method = settings["method"]
        self.lacks = [] if self.method else [NO_METHOD]
        self.syscalls: "Filter | None" = None
        self.broker: "Broker | None" = None
        self.program_broker: "Broker | None" = None
        self.has_landlock = self.changes_user = False
        self.supervisor = 0  # Its process id, in a sandbox that has one.
        self.programs = _readable(settings, SYSTEM_FILES + PROGRAM_FILES) if self.method else []
        self.libraries = [path for path in settings["libraries"] if os.path.isdir(path)]
        if self.method == "landlock":
            self._prepare_landlock(settings)
        elif self.method == "seatbelt":
            self._prepare_seatbelt(settings)

    def _prepare_seatbelt(self, settings: dict[str, Any]) -> None:
        from grader.sandbox.guest import seatbelt

        self.readable = _readable(settings, SYSTEM_FILES + seatbelt.SYSTEM_FILES)

    def _prepare_landlock(self, settings: dict[str, Any]) -> None:
        try:
            from grader.sandbox.guest import syscalls
            self.syscalls = syscalls.allow_list()
            self.syscalls_with_programs = syscalls.allow_list(with_programs=True)
            self.plain_files_only = syscalls.plain_files_only()
        except (RuntimeError, OSError):
            self.lacks.append(NO_LIBSECCOMP)
        abi = _landlock_abi()
        self.has_landlock = abi > 0
        if not self.has_landlock:
            self.lacks.append(NO_LANDLOCK)
        elif self.syscalls:
            from grader.sandbox.guest.broker import Broker, ProgramBroker
            from grader.sandbox.guest.file_calls import ATTRIBUTE_CALLS, MOVING_CALLS

            calls = ATTRIBUTE_CALLS + (MOVING_CALLS if abi == 1 else [])
            self.broker = Broker(calls)
            self.broker.start(self._restrict_broker)
            self.program_broker = ProgramBroker([*calls, *syscalls.SIGNALLING])
        if not self.has_landlock and os.geteuid() == 0:
            shut = [path for path in self.libraries if not _is_open_to_all(path)]
            self.changes_user = not shut  # The new user must be able to import the libraries.
            self.lacks += [f"other users cannot read {path}" for path in shut[:1]]
        self.readable = _readable(settings, SYSTEM_FILES + MACHINE_FILES)

    def enter(self, start: Start, hang_up: Callable[[], None]) -> list[str]:
        """Confine this process to a scratch folder, and say what the system lacks for that.

        `hang_up` closes the pipes to the grader, which a supervisor must not keep open.
        """
        if not self.method:
            return self.lacks
        lacks = self.lacks.copy()
        os.umask(scratch.UMASK)
        self._limit_files()
        try:
            if self.method == "seatbelt":
                from grader.sandbox.guest import seatbelt

                programs = self.programs if start.starts_programs else []
                seatbelt.enter(start, self.readable + programs, self.libraries)
            else:
                if start.starts_programs:
                    self._go_under_supervision(hang_up)
                self._limit_memory()
                if self.broker and not self.broker.attach(start.folder):
                    lacks.append(NO_BROKER)
                self._enter_landlock(start, has_broker=bool(self.broker) and NO_BROKER not in lacks)
        except OSError as error:
            lacks.append(f"the system refused a step ({error})")
        return lacks

    def _go_under_supervision(self, hang_up: Callable[[], None]) -> None:
        from grader.sandbox.guest.supervisor import fork_under_supervision

        def become_broker() -> None:
            hang_up()
            if self.broker:
                self._restrict_broker()
                threading.Thread(target=self.broker.serve, daemon=True).start()

        if self.broker and self.program_broker:
            self.broker.leave()
            self.broker = self.program_broker
            self.broker.open_line()
        self.supervisor = os.getpid()
        fork_under_supervision(become_broker)

    def _enter_landlock(self, start: Start, has_broker: bool) -> None:
        import resource

        if self.has_landlock:
            self._fence_files(start)
            _drop_capabilities()
        if self.changes_user:
            _become(_user_for(self.supervisor or os.getpid()), start.folder)
            if start.starts_programs:
                _limit(resource.RLIMIT_NPROC, THREADS_EACH * MAX_PROGRAMS)
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        if self.syscalls:
            from grader.sandbox.guest.syscalls import no_signals_to, signals_only_to

            # Either the broker or a user id of their own keeps programs' signals among them.
            may_signal = start.starts_programs and (has_broker or self.changes_user)
            (no_signals_to if may_signal else signals_only_to)(
                os.getpid(), never={*OUTSIDE_SIGNALS, signal.SIGSTOP}).load()
            if start.is_shared:
                self.plain_files_only.load()
            (self.syscalls_with_programs if start.starts_programs else self.syscalls).load()

    def sweep(self, child: int) -> None:
        """Remove what a child left in folders that file modes leave open to every user."""
        if not self.changes_user:
            return
        user = _user_for(child)
        for folder in SHARED_FOLDERS:
            with suppress(FileNotFoundError):
                for entry in list(os.scandir(folder)):
                    with suppress(FileNotFoundError):
                        if entry.stat(follow_symlinks=False).st_uid == user:
                            scratch.remove(entry.path)

    def _limit_memory(self) -> None:
        import resource

        threading.stack_size(THREAD_STACK)
        with open("/proc/self/statm", "rb") as sizes:
            in_use = int(sizes.read().split()[0]) * resource.getpagesize()
        _limit(resource.RLIMIT_AS, in_use + self.limits["memory_mb"] * MB)

    def _limit_files(self) -> None:
        import resource

        _limit(resource.RLIMIT_FSIZE, self.limits["file_mb"] * MB)
        _limit(resource.RLIMIT_NOFILE, OPEN_FILES)
        _limit(resource.RLIMIT_CORE, 0)

    def _restrict_broker(self) -> None:
        import resource

        _limit(resource.RLIMIT_FSIZE, self.limits["file_mb"] * MB)
        _drop_capabilities()

    def _fence_files(self, start: Start) -> None:
        from landlock import FSAccess, Ruleset

        rules = Ruleset()
        own = [path for path in OWN_FILES if os.path.exists(path)]
        for path in own:  # While it is open, the kernel keeps the inode that the rule is about.
            os.open(path, os.O_PATH)
        rules.allow(*self.readable, *own, rules=FSAccess.READ_FILE)
        rules.allow(*self.libraries, rules=FSAccess.READ_DIR)  # Imports list their folders.
        if start.starts_programs:
            rules.allow(*self.programs, rules=FSAccess.READ_FILE | FSAccess.EXECUTE)
            rules.allow(*filter(os.path.isdir, self.programs), rules=FSAccess.READ_DIR)
        rules.allow(os.devnull, rules=FSAccess.all_file())
        rules.allow(start.folder)
        rules.apply()


def _landlock_abi() -> int:
    import landlock

    try:
        return int(landlock.landlock_abi_version())
    except (landlock.LandlockError, ValueError):  # Wording its error, it trips on "5.4.0+".
        return 0


def warm_blas() -> None:
    """Have BLAS reserve its buffers and load its kernels now, outside the student's memory."""
    if numpy := sys.modules.get("numpy"):
        square = numpy.ones((BLAS_SIDE, BLAS_SIDE))
        square @ square


def _limit(kind: int, most: float) -> None:
    import resource

    with suppress(ValueError):  # The limit is lower already.
        resource.setrlimit(kind, (int(most), int(most)))


def _drop_capabilities() -> None:
    ctypes.CDLL(None).capset((ctypes.c_uint32 * 2)(CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)())


def _readable(settings: dict[str, Any], system_files: list[str]) -> list[str]:
    roots = {os.path.realpath(path) for path in settings["readable"] + system_files}
    return [path for root in roots for path in _around(root, settings["private"])]


def _around(path: str, private: list[str]) -> Iterator[str]:
    """Cover a path without what is private inside it, as Landlock can only allow."""
    if path in private or os.path.islink(path) or not os.path.exists(path):
        return
    if any(secret.startswith(path.rstrip("/") + "/") for secret in private):
        for name in os.listdir(path):
            yield from _around(os.path.join(path, name), private)
    else:
        yield path


def _is_open_to_all(folder: str) -> bool:
    path = Path(folder).resolve()
    return all(each.stat().st_mode & stat.S_IXOTH for each in (path, *path.parents))


def _user_for(pid: int) -> int:
    """Give each sandbox a user id of its own: one that containers map, and no account has."""
    import pwd

    user = 30_000 + pid % 30_000
    with suppress(KeyError):
        while pwd.getpwuid(user):
            user += 1
    return user


def _become(user: int, folder: str) -> None:
    scratch.give_to(user, folder)
    os.setgroups([])
    os.setgid(user)
    os.setuid(user)
    ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, 1)  # Changing user shut our entries in /proc.
