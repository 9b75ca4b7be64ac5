"""How many wrong programs by real students are told of a slip.

    python tests/benchmarks/slips.py FOLDER [--tuning] [--show N]

FOLDER holds a folder per task, with solution/, tests/ and class.zip. In the archive, each program's
folder is named correct_* or wrong_* and ends in a number. Rules are written from the odd numbers
(--tuning), and measured on the even ones.
"""
import argparse
import random
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from grader.score.causes import group_by_cause
from grader.course import load_course
from grader.grading.grader import Grader
from grader.read.reader import read_submission
from grader.source.slip import LABEL


def messages_in(task: Path, scratch: Path, parity: int) -> Iterator[tuple[Path, list[str]]]:
    """Yield each wrong program, with the message of each cause that its report shows."""
    subprocess.run([sys.executable, "-m", "grader", "new", scratch / "course", "--solution",
                    task / "solution", "--tests", task / "tests"], check=True, capture_output=True)
    zipfile.ZipFile(task / "class.zip").extractall(scratch)
    course = load_course(scratch / "course")
    with Grader(course, ["a"]) as grader:
        for work in sorted(scratch.glob("class/wrong_*")):
            if int(work.name[-1]) % 2 == parity:
                [part] = grader.grade(read_submission(work, course)).parts
                yield work, [cause.first.message for cause in group_by_cause(part)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--show", type=int, default=0, help="print so many messages, to be read")
    options, told = parser.parse_args(), []
    for task in sorted(path.parent for path in options.folder.glob("*/class.zip")):
        wrong = first = anywhere = 0
        with tempfile.TemporaryDirectory() as scratch:
            for work, messages in messages_in(task, Path(scratch), int(options.tuning)):
                slips = [message for message in messages if message.startswith(LABEL)]
                wrong, anywhere = wrong + 1, anywhere + bool(slips)
                first += bool(slips) and slips[0] is messages[0]
                code = "".join(path.read_text("utf-8") for path in work.glob("*.py"))
                told += [f"=== {work.name}\n{code}\n{slip}" for slip in slips[:1]]
        print(f"{task.name}: of {wrong} wrong programs, {anywhere} are told of a slip, "
              f"{first} of them first", flush=True)
    print(*random.Random(0).sample(told, min(options.show, len(told))), sep="\n\n")


if __name__ == "__main__":
    main()
