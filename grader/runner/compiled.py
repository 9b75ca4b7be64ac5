"""Compiles the checks that run beside once, and not for each submission."""
import warnings
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

from grader.judge.cache import marshalled
from grader.runner.guest import compiling, operands
from grader.syntax import UNREADABLE


def compiled(folder: Path, files: Mapping[str, bytes], shows_operands: bool) -> dict[str, bytes]:
    """Return marshal data by name. pytest will tell of a file that is left out for its syntax."""
    found = {}
    for name, source in files.items():
        if name.endswith(".py"):
            with suppress(*UNREADABLE):
                found[name] = _compiled(folder, name, source, shows_operands)
    return found


@lru_cache(maxsize=1000)
def _compiled(folder: Path, name: str, source: bytes, shows_operands: bool) -> bytes:
    def make() -> object:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return compiling.compile_check(source, name, shows_operands)

    # The time of its install stands for pytest's version, which is slow to look up.
    installed = Path(getattr(find_spec("pytest"), "origin")).stat().st_mtime_ns
    compilers = [Path(str(module.__file__)).read_bytes() for module in (compiling, operands)]
    return marshalled(folder / Path(name).name, "beside",
                      repr((name, source, shows_operands, installed, compilers)).encode(), make)
