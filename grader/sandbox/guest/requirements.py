"""Finds the libraries that pip installs along with those that a course lists."""
import re
from functools import cache

# A requirement with such a marker is not installed everywhere, so scores could differ.
OPTIONAL = re.compile(r";.*(extra|platform|os_name)")
TOP_LEVEL = re.compile(r"^(\w+)(?:/__init__)?\.py,", re.MULTILINE)  # In a RECORD file.


@cache
def required_by(libraries: tuple[str, ...], folders: tuple[str, ...]) -> set[str]:
    """Return their import names. This is slow, so ask only about an import that is not listed."""
    if not libraries:
        return set()
    from importlib.metadata import distributions

    installed = {_name_in(each.name or ""): each for each in distributions(path=list(folders))}
    modules = {name: set(TOP_LEVEL.findall(each.read_text("RECORD") or ""))
               | set((each.read_text("top_level.txt") or "").split())
               for name, each in installed.items()}
    needed = [name for name in installed if modules[name] & set(libraries)]
    for name in needed:
        needs = {_name_in(line) for line in installed[name].requires or []
                 if not OPTIONAL.search(line)}
        needed += (needs & installed.keys()) - set(needed)
    return {module for name in needed for module in modules[name]}


def _name_in(requirement: str) -> str:
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement)[0]).lower()
