"""The ways in which a command ends without a score."""
import errno

DISK_FULL = (errno.ENOSPC, errno.EDQUOT)


class UsageError(Exception):
    """The user asked for something that cannot be done. Exit code 2."""


class GraderError(Exception):
    """The grader or the course is at fault, so nobody may get a 0 for it. Exit code 3."""


class MachineError(GraderError):
    """The machine let the grader down, as by a kill or a full disk, so another try may work."""


def describe(error: BaseException) -> str:
    """Return what to tell the user about a failure of the grader."""
    if isinstance(error, OSError) and error.errno in DISK_FULL:
        place = error.filename or "the temporary folder"
        return f"The disk that holds {place} is full. Make room, and run the command again."
    return str(error) if isinstance(error, GraderError) else f"{type(error).__name__}: {error}"
