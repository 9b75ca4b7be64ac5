"""`slm verify`."""
import sys
from textwrap import indent

import click

from grader.commands import options


@click.command()
@options.parts
def run(part: tuple[str, ...]) -> None:
    """Prove that the course is sound. Covers every part, on or off, and exits with 1 if not."""
    from grader.authoring.verify.findings import examine
    from grader.course import find_course

    course = find_course()
    unsound = []
    for part_id, findings in examine(course, course.choose(part or list(course.rubrics))):
        print(f"Part {part_id}: {course.rubrics[part_id].title}")
        for finding in findings:
            print(f"  {'FAIL' if finding.faults else 'ok':<6}{finding.text}", flush=True)
            for remark in finding.remarks:
                print(" " * 8 + remark)
            for fault in finding.faults:
                print(" " * 8 + "- " + indent(fault, " " * 10).lstrip())
        if any(finding.faults for finding in findings):
            unsound.append(part_id)
    if unsound:
        print(f"The course is not sound: see part {', '.join(unsound)}.")
        sys.exit(1)
    print("Every part that was examined is sound." if part else "The course is sound.")
