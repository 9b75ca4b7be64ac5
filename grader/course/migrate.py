"""Brings settings and rubrics that were written for release 0.1.0 up to date, as they are read."""
import re
import sys
from pathlib import Path
from typing import Any

import msgspec

from grader import add_ons

# What each of that release's extras for parts made importable. matplotlib brings NumPy.
EXTRAS = {"neural": ["matplotlib", "numpy"], "notebook": ["matplotlib", "numpy"]}


def migrate_policy(table: dict[str, Any], root: Path) -> dict[str, Any]:
    """Return the settings with what that release took for granted: a course was a whole clone."""
    if "checks" in table or not (root / "grader/official").is_dir():
        return table
    return {"checks": "grader/official", "add_ons": add_ons.installed()} | table


def migrate_rubric(table: dict[str, Any], root: Path) -> dict[str, Any]:
    """Return the rubric with `libraries` in place of `extras`, which named pyproject.toml's."""
    extras = msgspec.convert(table.pop("extras", []), list[str])
    if "libraries" in table:
        return table
    preload = msgspec.convert(table.get("preload", []), list[str])
    libraries = {name.partition(".")[0] for name in preload} - sys.stdlib_module_names
    for extra in extras:
        libraries.update(EXTRAS.get(extra) or _import_names(extra, root))
    return table | {"libraries": sorted(libraries)}


def _import_names(extra: str, root: Path) -> list[str]:
    """Return the modules of an extra that the instructor added."""
    from importlib.metadata import packages_distributions

    project = msgspec.toml.decode((root / "pyproject.toml").read_text("utf-8-sig"))["project"]
    if extra not in project.get("optional-dependencies", {}):
        raise msgspec.ValidationError(f"pyproject.toml has no extra {extra!r}. In place of "
                                      "`extras`, list the import names under `libraries`")
    installed = packages_distributions()
    names = []
    for package in map(package_name, project["optional-dependencies"][extra]):
        names += [name for name, providers in installed.items()
                  if name.isidentifier() and package in map(package_name, providers)] or [package]
    return names


def package_name(requirement: str) -> str:
    """Return the name in a requirement such as "PyYAML>=6", in one spelling."""
    return re.sub(r"[-.]", "_", re.split(r"[^\w.-]", requirement.strip())[0]).lower()
