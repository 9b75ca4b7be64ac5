"""What goes into the zip that Gradescope unpacks as source/."""
from collections.abc import Sequence
from pathlib import Path

import msgspec

from grader.course import Course
from grader.pack.contents import course_files, files_in
from grader.pack.zips import read, write_zip
from grader.suite.planning import plans_of

SCRIPTS = ("setup.sh", "run_autograder")


def write_bundle(path: Path, course: Course, part_ids: Sequence[str]) -> None:
    files = course_files(course, plans_of(course, part_ids), default_submission="../submission")
    # The reader knows files by every part's rubric and stubs, so with these it reads as at home.
    files |= files_in(course.starter, "starter")
    files |= {f"assignment/{part_id}/rubric.toml": msgspec.toml.encode(rubric)
              for part_id, rubric in course.rubrics.items()}
    # A checkout on Windows may have CRLF, which bash cannot run.
    files |= {name: read(Path(__file__).with_name(name)).replace(b"\r\n", b"\n")
              for name in SCRIPTS}
    write_zip(path, files)
