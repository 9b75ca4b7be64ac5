"""Confinement on macOS, through nono. On Linux the same calls apply Landlock, for the tests."""
import json
import os
from collections.abc import Iterable

import nono_py
from nono_py import AccessMode

from grader.sandbox.guest.messages import Start

# Homebrew's and MacPorts' Pythons find SQLite, OpenSSL and the like in the last three.
SYSTEM_FILES = ["/System/Library", "/System/Volumes/Preboot/Cryptexes/OS", "/Library/Fonts",
                "/usr/share/locale", "/etc/apache2/mime.types",
                "/opt/homebrew/Cellar", "/usr/local/Cellar", "/opt/local/lib"]
# These follow nono's own profile, which is made for shells and allows more. The last match wins.
RULES = [
    "(deny process-fork)",
    "(deny process-exec*)",
    "(deny mach-lookup mach-per-user-lookup mach-task-name)",  # A service could act for the code.
    "(deny ipc-posix-shm* ipc-posix-sem*)",  # Two sandboxes could pass a hidden input this way.
    "(deny pseudo-tty system-fsctl file-link)",
    '(deny network-outbound (path "/private/var/run/mDNSResponder") '
    '(path "/var/run/mDNSResponder"))',
    # Each of these two would show the environment of any process that the user has.
    "(deny process-info* sysctl-read)",
    "(allow process-info* (target self))",
    '(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") '
    '(sysctl-name-prefix "kern.os") (sysctl-name-prefix "sysctl.") (sysctl-name "kern.hostname") '
    '(sysctl-name "kern.version") (sysctl-name "kern.usrstack64") '
    '(sysctl-name "kern.maxfilesperproc"))',
    "(allow file-read-metadata)",  # As on Linux, so that a missing file is told from a shut one.
]
# A check that opened a link would read what it points to, and one on a fifo would hang.
PLAIN_FILES_ONLY = [f"(deny file-write-create (vnode-type {kind}))"
                    for kind in ("SYMLINK", "FIFO", "SOCKET")]


def enter(start: Start, programs: Iterable[str], readable: Iterable[str],
          libraries: Iterable[str]) -> None:
    """Confine this process to a scratch folder, or raise OSError."""
    folder, is_shared = start.folder, start.is_shared
    rules = [*RULES, f"(allow file-link (subpath {_quoted(folder)}))",
             f"(deny file-write-unlink (literal {_quoted(folder)}))",
             # Imports list their folders, even one that holds the grader and so is not readable.
             *(f"(allow file-read-data (literal {_quoted(path)}))" for path in libraries),
             *(PLAIN_FILES_ONLY if is_shared else [])]
    allowed = nono_py.CapabilitySet()
    try:
        for path in readable:
            allow = allowed.allow_path if os.path.isdir(path) else allowed.allow_file
            allow(path, AccessMode.READ)
        allowed.allow_file(os.devnull, AccessMode.READ_WRITE)
        allowed.allow_path(folder, AccessMode.READ_WRITE)
        allowed.block_network()
        for rule in rules:
            allowed.platform_rule(rule)
        nono_py.apply(allowed)
    except (RuntimeError, ValueError) as error:
        raise OSError(str(error)) from None


def _quoted(path: str) -> str:
    return json.dumps(os.path.realpath(path), ensure_ascii=False)
