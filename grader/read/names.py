"""Works out which expected file a handed-in file is meant to be."""
import re
import sys
from fnmatch import fnmatchcase

from grader.course import Course

# What browsers, file managers and Canvas put before the extension of a second copy.
COPY_SUFFIX = re.compile(
    r"""(?: \s?\(\d+\)                                   # lab (1), lab(1)
          | -[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12} # lab-<UUID>
          | \s-\s\d{4}-\d\d-\d\dt[\d.]+z?                # lab - 2026-03-01T101500.123
          | -\d+                                         # lab-1
          | (?:\s-)?\scopy(?:\s\d+)?                     # lab copy 2, lab - Copy
          | \s\d+                                        # lab 2
        )$""", re.VERBOSE)
DOUBLE_EXTENSION = re.compile(r"(\.(?:py|txt|md|ipynb))\.(?:txt|py)$")  # Windows hides the second.
TOOLS = {"grader", "observers", "sitecustomize", "usercustomize", "pytest", "_pytest",
         "pytest_cov", "pluggy", "coverage", "hypothesis", "flake8", "numpy", "matplotlib"}


def expected_names(course: Course) -> dict[str, str]:
    """Map each name that a file may come under to its expected name, exact names first."""
    rubrics = course.rubrics.values()
    exact = {name: name for rubric in rubrics for name in rubric.files}
    return exact | {alias: name for rubric in rubrics
                    for name, aliases in rubric.aliases.items() for alias in aliases}


def meant_as(name: str, patterns: dict[str, str]) -> str | None:
    """Return the expected name that this one stands for. `patterns` maps globs to such names."""
    name = DOUBLE_EXTENSION.sub(r"\1", name.lower())
    stem, dot, extension = name.rpartition(".")
    while True:
        for pattern, expected in patterns.items():
            same_kind = stem.startswith("test_") == pattern.startswith("test_")
            if same_kind and fnmatchcase(stem + dot + extension, pattern):
                return expected
        stem, stripped = COPY_SUFFIX.subn("", stem)
        if not stripped:
            return None


def without_copy_suffix(name: str) -> str:
    """Return a file's name as it was before it was copied, in lower case."""
    stem, dot, extension = name.lower().rpartition(".")
    stripped = 1
    while stripped:
        stem, stripped = COPY_SUFFIX.subn("", stem)
    return stem + dot + extension


def is_reserved(module: str) -> bool:
    """Say whether a student's module of this name would stand in for Python's or the grader's."""
    return module in sys.stdlib_module_names or module in TOOLS
