"""Works out which expected file a handed-in file is meant to be."""
import re
import sys
from collections.abc import Iterable
from difflib import SequenceMatcher
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from grader.course import Course
from grader.read.essays import essay_aliases

# What browsers, file managers and Canvas put before the extension of a second copy.
COPY_SUFFIX = re.compile(
    r"""(?: [\s_]?\(\d+\)                                # lab (1), lab(1), lab_(1)
          | -[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12} # lab-<UUID>
          | \s-\s\d{4}-\d\d-\d\dt[\d.]+z?                # lab - 2026-03-01T101500.123
          | -(?:copy)?\d+                                # lab-1, lab-Copy1
          | (?:\s-)?\scopy(?:\s\d+)?                     # lab copy 2, lab - Copy
          | \s\d+                                        # lab 2
        )$""", re.VERBOSE)
DOUBLE_EXTENSION = re.compile(r"(\.(?:py|txt|md|ipynb))\.(?:txt|py)$")  # Windows hides the second.
ANY_NOTEBOOK = "*.ipynb"
NEAR = 0.8  # How alike two names must be, from 0 to 1.
TOOLS = {"grader", "observers", "sitecustomize", "usercustomize", "pytest", "_pytest",
         "pytest_cov", "pluggy", "coverage", "hypothesis", "flake8", "numpy", "matplotlib"}


def expected_names(course: Course) -> dict[str, str]:
    """Map each name that a file may come under to its expected name, exact names first."""
    rubrics = course.rubrics.values()
    exact = {name: name for rubric in rubrics for name in rubric.files}
    others = {alias: name for rubric in rubrics
              for name, aliases in rubric.aliases.items() for alias in aliases}
    essays = {alias: name for alias, name in essay_aliases(course).items()
              if not any(taken != name and fnmatchcase(taken, alias) for taken in exact)}
    # Editors name a notebook as they like, in any language. If one part takes them, it is its.
    takers = {name for alias, name in (exact | others).items() if alias.endswith(".ipynb")}
    return exact | others | essays | ({ANY_NOTEBOOK: takers.pop()} if len(takers) == 1 else {})


def own_packages(course: Course) -> set[str]:
    """Return the folders that the course's own file names begin with."""
    return {name.partition("/")[0] for name in expected_names(course) if "/" in name}


def meant_as(path: str | PurePosixPath, patterns: dict[str, str]) -> str | None:
    """Return the expected name that a file stands for. `patterns` maps globs to such names."""
    path = PurePosixPath(path)
    copy = path.name.lower()
    while True:
        stem, dot, extension = DOUBLE_EXTENSION.sub(r"\1", copy).rpartition(".")
        fitting = [expected for pattern, expected in patterns.items()
                   if _fits(stem + dot + extension, pattern.rpartition("/")[2].lower())]
        if in_place := [name for name in fitting if is_in_its_package(path, name)]:
            return max(in_place, key=lambda name: name.count("/"))
        if len(set(fitting)) == 1 and stem != "__init__":  # An LMS flattens folders.
            return fitting[0]
        if not COPY_SUFFIX.search(stem):
            return None
        copy = COPY_SUFFIX.sub("", stem) + dot + extension


def _fits(name: str, pattern: str) -> bool:
    return name.startswith("test_") == pattern.startswith("test_") and fnmatchcase(name, pattern)


def nearest_name(path: PurePosixPath, expected: Iterable[str]) -> str | None:
    """Return the expected name that this one nearly is, as tokeniser.py is tokenizer.py."""
    def words(name: str) -> list[str]:
        return re.findall(r"[^\W_]+", PurePosixPath(name).stem.lower())

    def likeness(name: str) -> float:
        ours, theirs = words(name), words(path.name)
        spelling = max(SequenceMatcher(None, "".join(order(ours)), "".join(order(theirs))).ratio()
                       for order in (list, sorted))
        return spelling + NEAR if "".join(ours) in "".join(theirs) and (
            "test" in ours or not {"test", "tests"} & {*theirs}) else spelling

    best = max(expected, key=likeness, default=None)
    return best if best and likeness(best) >= NEAR else None


def is_in_its_package(path: PurePosixPath, expected: str) -> bool:
    """Say whether a file lies in the folders that its expected name has, if that has any."""
    package = expected.rpartition("/")[0]
    return not package or f"/{path.parent}".lower().endswith(f"/{package.lower()}")


def places_of(data_file: PurePosixPath, course: Course) -> list[str]:
    """Return each path at which a student's data file is found, as an LMS flattens folders."""
    folders = [name for name in course.policy.data if not PurePosixPath(name).suffix]
    return [str(data_file), data_file.name,
            *(str(PurePosixPath(folder, data_file.name)) for folder in folders)]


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
