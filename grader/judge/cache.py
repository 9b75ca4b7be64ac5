"""Keeps what is slow to make from a check's source beside it, as Python keeps bytecode."""
import hashlib
import marshal
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from grader.errors import UsageError
from grader.files import write_whole


def marshalled(source: Path, label: str, inputs: bytes, make: Callable[[], Any]) -> bytes:
    """Return `make()` as marshal data. It is made again only when the inputs have changed."""
    digest = hashlib.sha256(inputs).hexdigest()[:16]
    kept = source.parent / "__pycache__" / (
        f"{source.stem}.{label}.{sys.implementation.cache_tag}.{digest}")
    with suppress(OSError):
        return kept.read_bytes()
    made = marshal.dumps(make())
    with suppress(UsageError, OSError):  # The course may be installed where we cannot write.
        write_whole(kept, made)
    return made
