"""`slm pack`, behind `make submit`."""
from pathlib import Path

import click

from grader.commands import options
from grader.errors import UsageError


@click.command()
@options.submission
@options.parts
@options.trust
def run(path: Path | None, part: tuple[str, ...], trust: bool) -> None:
    """Zip your work to hand in, and grade the zip as the staff will."""
    from grader.course import find_course
    from grader.grading.grader import Grader
    from grader.pack.hand_in import files_to_hand_in, gaps, untouched_essays
    from grader.pack.zips import write_zip
    from grader.read.labs import lab_for
    from grader.read.reader import read_submission
    from grader.record import plain
    from grader.report.terminal import print_summary

    course = lab_for(find_course(path), part, path)
    part_ids, path = course.choose(part), course.submission(path).resolve()
    if not path.is_dir():
        raise UsageError(f"There is no folder at {path}.")
    submission = read_submission(path, course)
    files = files_to_hand_in(path, submission, course, part_ids)
    missing = gaps(submission, course, part_ids)
    if submission.problem or not files:
        raise UsageError(submission.problem or "\n  ".join(["There is nothing to pack.", *missing]))
    # Beside the work: a zip inside it would be read as part of it.
    out = path.with_name("-".join(["submission", *(part_ids if part else [])]) + ".zip")
    write_zip(out, files)
    print(f"Packed {out}")
    for name, content in sorted(files.items()):
        has_stub = b"raise NotImplementedError(" in content
        print(f"  {plain(name)}{'  (still has a stub)' if has_stub else ''}")
    for note in submission.notes:
        print(f"Note: {note}", flush=True)
    packed = read_submission(out, course)
    try:
        with Grader(course, part_ids, trust or course.owns(path)) as grader:
            report = grader.grade(packed)
    except UsageError as error:  # The zip can be handed in all the same.
        print(f"\nThe zip is not graded. {error}")
    else:
        print("\nThe zip, graded as the staff will grade it:", flush=True)
        print_summary(report)
    print()
    for name in untouched_essays(packed, course, part_ids):
        print(f"Warning: {name} is still as the starter had it, so it will earn nothing.")
    if missing:
        raise UsageError("\n  ".join(["The zip is not complete. Fix this, and pack again:",
                                      *map(plain, missing)]))
    print("Nothing has been sent: you upload the zip yourself.")
    if not part and len(part_ids) > 1:
        print(f"It holds parts {', '.join(part_ids)}, and counts as a submission of each. "
              f"For one alone: make submit PART={part_ids[0]}")
