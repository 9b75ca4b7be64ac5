"""`slm kit`."""
from pathlib import Path

import click

from grader.commands import options
from grader.errors import UsageError


@click.command()
@options.zip_to_write
@options.parts
def run(out: Path, part: tuple[str, ...]) -> None:
    """Pack what students get: no solution, and no hidden checks."""
    from grader.course import find_course
    from grader.course.verify.reference import check_reference
    from grader.pack.kit import kit_files
    from grader.pack.zips import write_zip

    course = find_course()
    part_ids = course.choose(part)
    if not part_ids:
        raise UsageError("No part is on. List some under `parts` in assignment/course.toml.")
    check_reference(course, part_ids)
    write_zip(out, kit_files(course, part_ids))
    print(f"Wrote {out}, with part{'s' * (len(part_ids) > 1)} {', '.join(part_ids)}.")
