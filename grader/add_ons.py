"""Packages inside the grader that serve one course, and that its course.toml turns on.

Each has a folder of commands, and an add_on.toml that tells a kit what it needs.
"""
from pathlib import Path

PACKAGE = Path(__file__).parent
MANIFEST = "add_on.toml"


def installed() -> list[str]:
    return sorted(path.parent.name for path in PACKAGE.glob(f"*/{MANIFEST}"))


def commands_of(add_on: str) -> dict[str, str]:
    """Return the module of each of an add-on's commands."""
    return {path.stem: f"grader.{add_on}.commands.{path.stem}"
            for path in sorted(PACKAGE.glob(f"{add_on}/commands/[!_]*.py"))}
