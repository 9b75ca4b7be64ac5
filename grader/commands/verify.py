"""`slm verify`."""
import sys
from textwrap import indent

import click

from grader.commands import options
from grader.errors import UsageError


@click.command()
@options.parts
def run(part: tuple[str, ...]) -> None:
    """Prove that the course is sound. Covers every part, on or off, and exits with 1 if not."""
    from grader.course import find_course
    from grader.course.verify.claims import examine

    course = find_course()
    if not (course.root / "solution").is_dir():
        raise UsageError("There is no solution/ to verify. Run this in a full copy of the course.")
    unsound = []
    for part_id, claims in examine(course, course.choose(part or list(course.rubrics))):
        print(f"Part {part_id}: {course.rubrics[part_id].title}")
        for claim in claims:
            print(f"  {'FAIL' if claim.faults else 'ok':<6}{claim.text}", flush=True)
            for fault in claim.faults:
                print(" " * 8 + "- " + indent(fault, " " * 10).lstrip())
        if any(claim.faults for claim in claims):
            unsound.append(part_id)
    if unsound:
        print(f"The course is not sound: see part {', '.join(unsound)}.")
        sys.exit(1)
    print("Every part that was examined is sound." if part else "The course is sound.")
