"""Confinement on macOS, through sandbox_init(3).

The profile denies all that it does not name: the network with its name service, system services,
and the shared memory and semaphores through which two sandboxes could pass a hidden input.
"""
import ctypes
import json
import os
from collections.abc import Iterable

from grader.sandbox.guest.messages import Start

LIBRARY = "/usr/lib/libSystem.B.dylib"
# Homebrew's and MacPorts' Pythons find SQLite, OpenSSL and the like in the last three.
SYSTEM_FILES = ["/System/Library", "/System/Volumes/Preboot/Cryptexes/OS", "/Library/Fonts",
                "/usr/share/locale", "/etc/apache2/mime.types",
                "/opt/homebrew/Cellar", "/usr/local/Cellar", "/opt/local/lib"]
RULES = [
    "(version 1)",
    "(deny default)",
    "(allow signal process-info* (target self))",
    # Others, such as kern.procargs2, would show the environment of any process that the user has.
    '(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") '
    '(sysctl-name-prefix "kern.os") (sysctl-name-prefix "sysctl.") (sysctl-name "kern.hostname") '
    '(sysctl-name "kern.version") (sysctl-name "kern.usrstack64") '
    '(sysctl-name "kern.maxfilesperproc"))',
    "(allow file-read-metadata)",  # As on Linux, so that a missing file is told from a shut one.
    '(allow file-read-data (literal "/"))',  # The loader looks at it.
    '(allow file-read* file-write-data (literal "/dev/null"))',
]
FOR_PROGRAMS = ["(allow process-fork process-exec)", "(allow signal (target same-sandbox))"]
PLAIN_FILES_ONLY = [f"(deny file-write-create (vnode-type {kind}))"
                    for kind in ("SYMLINK", "FIFO", "SOCKET")]
NAME_SERVICE, BY_PATH = b"/private/var/run/mDNSResponder", 1


def enter(start: Start, readable: Iterable[str], libraries: Iterable[str]) -> None:
    """Confine this process to a scratch folder, or raise OSError. The last match wins."""
    folder = _quoted(start.folder)
    profile = [
        *RULES, *(FOR_PROGRAMS if start.starts_programs else []),
        *(f"(allow file-read* file-map-executable (subpath {_quoted(path)}))" for path in readable),
        # Imports list their folders, even one that holds the grader and so is not readable.
        *(f"(allow file-read-data (literal {_quoted(path)}))" for path in libraries),
        f"(allow file-read* file-write* file-link file-map-executable (subpath {folder}))",
        f"(deny file-write-unlink (literal {folder}))",
        *(PLAIN_FILES_ONLY if start.is_shared else [])]
    if start.starts_programs:
        os.setsid()  # Its programs then end with its group.
    error = ctypes.c_char_p()
    if ctypes.CDLL(LIBRARY).sandbox_init(os.fsencode("\n".join(profile)), ctypes.c_uint64(0),
                                         ctypes.byref(error)):
        raise OSError((error.value or b"").decode(errors="replace"))


def may_reach_name_service() -> bool:
    """Ask the kernel, since the probe aims only at our own things."""
    check = ctypes.CDLL(LIBRARY).sandbox_check
    check.argtypes = [ctypes.c_int, ctypes.c_char_p, ctypes.c_int]  # The path is variadic.
    return not check(os.getpid(), b"network-outbound", BY_PATH, ctypes.c_char_p(NAME_SERVICE))


def _quoted(path: str) -> str:
    return json.dumps(os.path.realpath(path), ensure_ascii=False)
