"""Keeps `from src.tokenizer import ...` working, though a part's files are laid out flat."""
import re

from grader.read.names import is_reserved

USUAL_FOLDERS = {"src", "starter", "tests"}  # An LMS may have flattened these away.
IMPORT = re.compile(rb"^[ \t]*(?:from[ \t]+\.*([\w.]+)[ \t]+import[ \t]+(\([^)]*|.*)"
                    rb"|import[ \t]+(.*))", re.MULTILINE)
DOTTED = re.compile(rb"\w{1,50}(\.\w{1,50}){0,8}")
ALIAS = '''"""Another name for {0}.py."""
import sys

import {0}

sys.modules[__name__] = sys.modules[{0}.__name__]
'''


def add_package_names(files: dict[str, bytes], folders: set[str]) -> None:
    """Add a second name for each module that the code imports through one of these folders."""
    for folder in folders:
        if f"{folder}/__init__.py" in files and not _is_used(folder, files):
            del files[f"{folder}/__init__.py"]  # Its imports could only lead round in a circle.
    folders = folders | USUAL_FOLDERS
    for name in [name for name in files if name.endswith(".py")]:
        package = name.split("/")[:-1]
        for dotted in imported_names(files[name]):
            _add_alias(files, dotted.split("."), folders)
            _add_alias(files, [*package, *dotted.split(".")], folders)


def _is_used(package: str, files: dict[str, bytes]) -> bool:
    """Say whether any code takes more from a package than its modules."""
    word = re.escape(package.encode(errors="replace"))
    taken = (found for name, source in files.items() if name.endswith(".py")
             for pattern in (rb"\b%s\.(\w+)" % word, rb"\b%s import (\([^)]*|.*)" % word)
             for found in re.findall(pattern, source))
    modules = {part.removesuffix(".py").encode(errors="replace")
               for name in files for part in name.split("/")}
    return any(not modules.issuperset(re.findall(rb"\w+", names)) for names in taken)


def _add_alias(files: dict[str, bytes], parts: list[str], folders: set[str]) -> None:
    if is_reserved(parts[0]) or f"{parts[0]}.py" in files:
        return
    for end, (folder, module) in enumerate(zip(parts, parts[1:]), 1):
        path = "/".join([*parts[:end], module])
        is_there = f"{module}.py" in files or any(
            name.startswith(f"{module}/") and name.endswith(".py") for name in files)
        if folder in folders and is_there and not any(
                name.startswith(f"{path}/") for name in files):
            files.setdefault(f"{path}.py", ALIAS.format(module).encode())


def imported_names(source: bytes) -> list[str]:
    """Return the dotted names that a file imports. It need not be valid Python."""
    names = []
    for package, members, modules in IMPORT.findall(source):
        names += [package + b"." + member for member in re.findall(rb"\w+", members)]
        names += [package, *re.findall(rb"[\w.]+", modules)]
    return [name.decode() for name in names if DOTTED.fullmatch(name)]
