"""Run by setup.sh: does once what each run would repeat, and fails the build if grading fails."""
import sys
from importlib import import_module

from grader.course import HOME, load_course
from grader.errors import GraderError, UsageError
from grader.grading.grader import Grader
from grader.judge.listing import list_with_placeholders
from grader.judge.properties import make_examples
from grader.read.submission import Submission
from grader.runner.own_tests.run import HYPOTHESIS


def prepare() -> None:
    course = load_course(HOME)
    part_ids = course.choose()
    blank = {name: b"" for part_id in part_ids for name in course.rubrics[part_id].needed}
    with Grader(course, part_ids) as grader:
        report = grader.grade(Submission(files=blank))
        suite = grader.suite()
    for part_id, plan in suite.plans.items():
        for file in {check.file for check in plan.checks} - plan.beside.keys():
            list_with_placeholders(suite.parts[part_id], file)
    make_examples()
    import_module(HYPOTHESIS)  # Writes its Unicode tables.
    print(f"Ready to grade {', '.join(part_ids)}, out of {report.max_score:g}.")


if __name__ == "__main__":
    try:
        prepare()
    except (GraderError, UsageError) as error:
        sys.exit(f"setup.sh: {error}")
