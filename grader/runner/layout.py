"""Puts the checks and a submission into one folder, as an instructor would to run pytest."""
import re
from collections.abc import Collection, Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from grader.files import module_name
from grader.judge.part_checks import SETTINGS_FILES, top_of

RELATIVE_IMPORT = re.compile(rb"^\s*from\s+\.", re.MULTILINE)
# pytest would take plugins from the metadata of a package.
READ_BY_PYTEST = re.compile(r"(?i)(^|/)(conftest\.py|.*\.(dist|egg)-info/.*)$")
ABOVE = "../pytest.ini"  # pytest looks for settings in each folder above, until it finds some.


class Layout(NamedTuple):
    files: dict[str, bytes]
    checks: list[str]  # Those of the files that are not the student's.


def lay_out(checks: Mapping[str, bytes], files: Mapping[str, bytes], needed: Collection[str],
            libraries: Collection[str] = ()) -> Layout:
    """Leave out what could stand in for a check, a helper, a library or pytest's settings."""
    checks = dict(checks)
    modules = [name for name in checks if name.endswith(".py")]
    if any(RELATIVE_IMPORT.search(checks[name]) for name in modules if "/" not in name):
        checks.setdefault("__init__.py", b"")
    shared = {str(folder) for name in needed for folder in PurePosixPath(name).parents}
    taken = {*map(module_name, modules), *libraries,
             *(module_name(str(folder)) for name in modules
               for folder in PurePosixPath(name).parents if str(folder) not in shared)}
    taken -= {".", *map(top_of, needed)}

    def is_kept(name: str) -> bool:
        path = PurePosixPath(name)
        if path.name in SETTINGS_FILES or READ_BY_PYTEST.search(name):
            return False
        return name in needed or path.suffix != ".py" or taken.isdisjoint(
            module_name(str(each)) for each in (path, *path.parents))

    kept = {name: content for name, content in files.items() if is_kept(name)}
    return Layout({**kept, **checks, ABOVE: b""}, list(checks))
