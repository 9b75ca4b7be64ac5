"""`slm gradescope`."""
from pathlib import Path

import click

from grader.commands import options


@click.command()
@options.zip_to_write
@options.parts
def run(out: Path, part: tuple[str, ...]) -> None:
    """Pack an autograder to upload to Gradescope."""
    from grader.course import find_course
    from grader.course.rubric import Manual
    from grader.grading.reference import check_reference
    from grader.pack.gradescope.bundle import write_bundle

    course = find_course().only(part)
    part_ids = course.choose(part)
    check_reference(course, part_ids)
    write_bundle(out, course, part_ids)
    rules = [rule for part_id in part_ids for rule in course.rubrics[part_id].criteria.values()]
    by_hand = sum(rule.points for rule in rules if isinstance(rule, Manual))
    print(f"Wrote {out}, which grades {', '.join(part_ids)}. It holds the hidden checks.\n"
          f"Set the autograder's points to {sum(rule.points for rule in rules) - by_hand:g}"
          + (f", and add {by_hand:g} for manual grading." if by_hand else "."))
