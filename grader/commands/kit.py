"""`slm kit`."""
from pathlib import Path

import click

from grader.commands import options


@click.command()
@options.zip_to_write
@options.parts
def run(out: Path, part: tuple[str, ...]) -> None:
    """Pack what students get: no solution, and no hidden checks."""
    from grader.course import find_course
    from grader.grading.reference import check_reference
    from grader.pack.kit import kit_files
    from grader.pack.zips import write_zip

    course = find_course().only(part)
    part_ids = course.choose(part)
    check_reference(course, part_ids)
    write_zip(out, kit_files(course, part_ids))
    print(f"Wrote {out}, with {'parts' if part_ids[1:] else 'part'} {', '.join(part_ids)}.")
