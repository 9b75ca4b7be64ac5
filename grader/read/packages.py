"""Keeps `from src.tokenizer import ...` working, though a part's files are laid out flat."""
import re

from grader.read.names import is_reserved

USUAL_FOLDERS = {"src", "starter", "tests"}  # An LMS may have flattened these away.
IMPORT = re.compile(rb"^[ \t]*(?:from[ \t]+\.*([\w.]+)[ \t]+import[ \t]+(\([^)]*|.*)"
                    rb"|import[ \t]+(.*))", re.MULTILINE)
DOTTED = re.compile(rb"\w{1,50}(\.\w{1,50}){1,8}")
ALIAS = '''"""Another name for {0}.py."""
import sys

import {0}

sys.modules[__name__] = sys.modules[{0}.__name__]
'''


def add_package_names(files: dict[str, bytes], folders: set[str]) -> None:
    """Add a second name for each module that the code imports through one of these folders."""
    folders = folders | USUAL_FOLDERS
    for dotted in {each for name in files if name.endswith(".py") for each in _names(files[name])}:
        parts = dotted.split(".")
        for end, (folder, module) in enumerate(zip(parts, parts[1:]), 2):
            if folder not in folders or is_reserved(parts[0]) or f"{parts[0]}.py" in files:
                continue
            package = "/".join(parts[:end - 1])
            if f"{module}.py" in files or any(name.startswith(f"{module}/") for name in files):
                files.setdefault(f"{package}/{module}.py", ALIAS.format(module).encode())


def _names(source: bytes) -> list[str]:
    """Return the dotted names that a file imports. It need not be valid Python."""
    names = []
    for package, members, modules in IMPORT.findall(source):
        names += [package + b"." + member for member in re.findall(rb"\w+", members)]
        names += [package, *re.findall(rb"[\w.]+", modules)]
    return [name.decode() for name in names if DOTTED.fullmatch(name)]
