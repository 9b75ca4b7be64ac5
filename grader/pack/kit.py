"""What students get: the parts that are on, and a grader without its hidden checks."""
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path
from string import Template

import msgspec

from grader.course import Course
from grader.course.rubric import Withheld
from grader.judge.suite import Suite
from grader.pack.contents import course_files, files_in, pyproject
from grader.pack.zips import Files, read
from grader.read.names import meant_as

TEMPLATES = Path(__file__).with_name("template")
WORK = "starter"
STAFF_ONLY = [
    "grader/official/*/hidden*", "grader/official/*/*/hidden*",
    "grader/commands/grade_class.py", "grader/batch/*", "grader/lms/*", "grader/gradebook/*",
    "grader/review/*",
    "grader/*gradescope*",
    "grader/commands/verify.py", "grader/course/verify/*",
    "grader/commands/kit.py", "grader/pack/kit.py", "grader/pack/template/*",
    "grader/pack/contents.py",
]


def kit_files(course: Course, part_ids: Sequence[str]) -> Files:
    files = {name: content for name, content in course_files(course, part_ids, WORK).items()
             if not any(fnmatch(name, pattern) for pattern in STAFF_ONLY)}
    files["pyproject.toml"] = pyproject(course, part_ids, for_students=True)
    return files | _rubrics(course, part_ids) | _starter(course, part_ids) \
        | _templates(course, part_ids)


def _rubrics(course: Course, part_ids: Sequence[str]) -> Files:
    """Put the titles and weights of the hidden checks in place of their files."""
    suite, files = Suite(course, part_ids), {}
    for part_id in part_ids:
        rubric = course.rubrics[part_id]
        withheld = [Withheld(title=check.title, weight=check.details.weight,
                             criterion=check.details.criterion)
                    for check in suite.of_part(part_id) if check.hidden]
        public = [name for name in rubric.checks if not Path(name).name.startswith("hidden")]
        files[f"assignment/{part_id}/rubric.toml"] = msgspec.toml.encode(
            msgspec.structs.replace(rubric, checks=public, withheld=rubric.withheld + withheld))
    return files


def _starter(course: Course, part_ids: Sequence[str]) -> Files:
    """Leave out each file that belongs only to parts that are off."""
    return {name: content for name, content in files_in(course.root / WORK, WORK).items()
            if not (owners := _owners(Path(name).name, course)) or owners & {*part_ids}}


def _owners(name: str, course: Course) -> set[str]:
    """Return the parts whose rubrics name a file, or else those whose handouts do."""
    by_rubric = {part_id for part_id, rubric in course.rubrics.items() if meant_as(
        name, dict.fromkeys(sum(rubric.aliases.values(), rubric.needed), part_id))}
    return by_rubric or {path.parent.name for path in course.root.glob("assignment/*/handout.md")
                         if name.encode() in read(path)}


class KitTemplate(Template):
    delimiter = "@@"  # A Makefile has its own uses for $.


def _templates(course: Course, part_ids: Sequence[str]) -> Files:
    """Copy template/, where "dot-" stands for a dot and a file named *.in is filled in."""
    values = {"max_line_length": course.policy.style.max_line_length,
              "per_file_ignores": _per_file_ignores(course, part_ids),
              "first_part": part_ids[0],
              "parts": "\n".join(_table_row(course, part_id) for part_id in part_ids)}
    return {name.removeprefix("/").removesuffix(".in").replace("dot-", "."):
            KitTemplate(text.decode()).substitute(values).encode() if name.endswith(".in") else text
            for name, text in files_in(TEMPLATES, "").items()}


def _table_row(course: Course, part_id: str) -> str:
    rubric = course.rubrics[part_id]
    files = ", ".join(f"`{name}`" for name in rubric.files)
    return (f"| [{part_id}: {rubric.title}](assignment/{part_id}/handout.md) | {files} "
            f"| {rubric.points:g} |")


def _per_file_ignores(course: Course, part_ids: Sequence[str]) -> str:
    """flake8 heeds only the longest pattern that fits a file, so each line stands by itself."""
    in_tests = course.policy.style.ignore_in_tests
    ignores = {"test_*.py": in_tests}
    for rubric in (course.rubrics[part_id] for part_id in part_ids):
        ignores |= {name: rubric.style_ignore + in_tests * name.startswith("test_")
                    for name in rubric.files if rubric.style_ignore and name.endswith(".py")}
    return "\n".join(f"    {name}: {', '.join(codes)}" for name, codes in ignores.items() if codes)
