"""A new part before it is written, whether it comes from Python files or from a notebook."""
from collections.abc import Mapping, Sequence
from importlib.metadata import packages_distributions
from typing import Any, NamedTuple

from grader.course.rubric import Manual, Official
from grader.pack.zips import Files


class Draft(NamedTuple):
    solution: Files
    tests: Files
    starter: Files
    rubric: dict[str, Any]  # The keys of rubric.toml that follow from the files.
    criteria: Mapping[str, Official | Manual] | None  # With None, the tests earn all the points.
    # The rest are names of files, for the instructor to look over.
    given: Sequence[str]
    public: Sequence[str]
    secret: Sequence[str]
    derived: Sequence[str]
    possible_answers: Sequence[str] = ()


def library_keys(libraries: set[str], imported: set[str], for_tests: set[str]) -> dict[str, Any]:
    """Return the rubric's keys for what students may import, and what is slow to import."""
    providers = packages_distributions()
    return {"libraries": sorted(libraries),
            "preload": sorted(module for module in imported if "." in module),
            "packages": sorted({package for name in libraries | for_tests
                                for package in providers.get(name, [])})}
