"""What students get: the parts that are on, and a grader without its hidden checks."""
from collections.abc import Mapping, Sequence
from fnmatch import fnmatch
from pathlib import Path
from string import Template
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from grader.course import Course
from grader.course.rubric import Manual, Withheld
from grader.judge.part_checks import PartChecks, is_hidden
from grader.pack.contents import add_ons_of, checks_folder, course_files, files_in, pyproject
from grader.pack.hand_in import fingerprint, owners_of
from grader.pack.zips import Files, read
from grader.suite.plan import Plan, packed_name
from grader.suite.planning import plans_of

TEMPLATES = Path(__file__).with_name("template")
WORK = "starter"
STAFF_ONLY = [
    "grader/commands/new.py", "grader/commands/verify.py", "grader/authoring/*",
    "grader/commands/grade_class.py", "grader/batch/*", "grader/lms/*", "grader/gradebook/*",
    "grader/commands/review.py", "grader/review/*",
    "grader/*gradescope*",
    "grader/grading/reference.py", "grader/suite/discovery.py",
    "grader/commands/kit.py", "grader/pack/kit.py", "grader/pack/template/*",
    "grader/pack/contents.py", "grader/sandbox/guest/seatbelt.py",
]
NEED_IPYTHON = ["grader/runner/notebook/cells.py", "grader/runner/notebook/shell.py"]


def kit_files(course: Course, part_ids: Sequence[str]) -> Files:
    plans = plans_of(course, part_ids)
    has_notebook = any("IPython" in plan.packages for plan in plans.values())
    left_out = STAFF_ONLY + ([] if has_notebook else NEED_IPYTHON)
    files = {name: content for name, content in course_files(course, plans, WORK).items()
             if not any(fnmatch(name, pattern) for pattern in left_out)}
    for part_id, plan in plans.items():
        part, folder = PartChecks(course, part_id), checks_folder(course, part_id)
        public = part.visible(hidden=False)
        for name in part.files:
            if files.pop(f"{folder}/{name}", None) is not None and name in public:
                files[f"{folder}/{name}"] = public[name]
        files[packed_name(part_id)] = msgspec.json.encode(plan.for_students())
    files["pyproject.toml"] = pyproject(course, plans, for_students=True)
    return files | _rubrics(course, plans) | _starter(course, part_ids) \
        | _templates(course, part_ids)


def _rubrics(course: Course, plans: Mapping[str, Plan]) -> Files:
    """Put the titles and weights of the hidden checks in place of their files."""
    files = {}
    for part_id, plan in plans.items():
        rubric = course.rubrics[part_id]
        withheld = [Withheld(title=f"Test {number}" if check.details.visibility else check.title,
                             weight=check.details.weight, criterion=check.details.criterion)
                    for number, check in enumerate(plan.checks, 1) if check.hidden]
        public = [name for name in rubric.checks if not is_hidden(name)]
        # The student writes over the starter's essay, so only this can tell that they have not.
        criteria = {name: replace(rule, untouched=fingerprint(read(course.starter / rule.file)))
                    if isinstance(rule, Manual) and (course.starter / rule.file).is_file() else rule
                    for name, rule in rubric.criteria.items()}
        files[f"assignment/{part_id}/rubric.toml"] = msgspec.toml.encode(replace(
            rubric, checks=public, criteria=criteria, weights={},
            withheld=rubric.withheld + withheld))
    return files


def _starter(course: Course, part_ids: Sequence[str]) -> Files:
    """Leave out each file that belongs only to parts that are off."""
    return {f"{WORK}/{name}": content for name, content in files_in(course.starter).items()
            if not (owners := owners_of(name, course)) or owners & {*part_ids}}


class Target(NamedTuple):
    """One of the Makefile's targets that not every kit has."""

    command: str
    text: str
    arguments: str = "$(WORK)"


STRENGTH = Target("grade --test-strength", "Plants small bugs in a copy of your code, and shows "
                  "those that your tests miss.", "$(WORK) $(PARTS)")


class KitTemplate(Template):
    delimiter = "@@"  # A Makefile has its own uses for $.


def _templates(course: Course, part_ids: Sequence[str]) -> Files:
    """Copy template/, where "dot-" stands for a dot and a file named *.in is filled in."""
    targets = {target: Target(target, text) for add_on in add_ons_of(course)
               for target, text in add_on.targets.items()}
    if any(course.rubrics[part_id].covered for part_id in part_ids):
        targets["strength"] = STRENGTH
    values = {"name": course.policy.name,
              "checks": course.policy.checks,
              "rules": "".join(f"\n.PHONY: {name}\n{name}:\n"
                               f"\t$(SLM) {target.command} {target.arguments}\n"
                               for name, target in targets.items()),
              "commands": "".join(f"\n| `make {name}` | `python bootstrap.py {target.command}` "
                                  f"| {target.text} |" for name, target in targets.items()),
              "max_line_length": course.policy.style.max_line_length,
              "per_file_ignores": _per_file_ignores(course, part_ids),
              "ignored": "\n".join(name for each in add_ons_of(course) for name in each.ignored),
              "first_part": part_ids[0],
              "parts": "\n".join(_table_row(course, part_id) for part_id in part_ids)}
    return {name.removesuffix(".in").replace("dot-", "."):
            KitTemplate(text.decode()).substitute(values).encode() if name.endswith(".in") else text
            for name, text in files_in(TEMPLATES).items()}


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
        ignores |= {name: rubric.style_ignore + (in_tests if name.startswith("test_") else [])
                    for name in rubric.files if rubric.style_ignore and name.endswith(".py")}
    return "\n".join(f"    {name}: {', '.join(codes)}" for name, codes in ignores.items() if codes)
