"""Measures how often the first thing to fix names the function that a slip has edited.

    python tests/benchmarks/look_at.py FOLDER...    seeded slips, in each solution/ with its tests/
    python tests/benchmarks/look_at.py PART...      the planted mistakes of this course
"""
import ast
import difflib
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from msgspec.structs import replace

from grader.course import find_course, load_course
from grader.authoring.verify.mistakes import read_mistakes
from grader.grading.grader import Grader
from grader.read.part_files import course_data, files_for
from grader.read.reader import read_submission
from grader.source.guest.outline import outline

GOAL = 0.9
LEAST_FUNCTIONS = 4  # With fewer, three names cannot miss.
SLIPS_PER_FOLDER = 8
SLIPS = [(" == ", " != "), (" != ", " == "), (" < ", " <= "), (" <= ", " < "), (" > ", " >= "),
         (" >= ", " > "), (" + ", " - "), (" - ", " + "), (" += ", " = "), (" -= ", " += "),
         (" * ", " + "), (" / ", " * "), (" and ", " or "), (" or ", " and "), ("if not ", "if "),
         (".lower()", ""), (".extend(", ".append("), ("[0]", "[-1]"), ("[-1]", "[0]"),
         (" return ", " _ = "), ("True", "False"), ("False", "True"), (" is None", " is not None"),
         (" = 0", " = 1"), (" 1)", " 2)"), ("  self.", "  "), (" not in ", " in ")]


def planted(course, part_id, right):
    for mistake in read_mistakes(course, part_id) or []:
        if mistake.file.endswith(".py"):
            yield mistake.file, mistake.planted_in(right)


def seeded(course, part_id, right):
    """Yield slips that change the code, and not only a comment or a docstring."""
    texts = {file: content.decode() for file, content in sorted(right.files.items())
             if file.endswith(".py") and file not in course.rubrics[part_id].given}
    slips = [(file, found.start(), old, new) for file, text in texts.items() for old, new in SLIPS
             for found in re.finditer(re.escape(old), text)]
    random.Random(0).shuffle(slips)
    for file, at, old, new in slips:
        wrong = texts[file][:at] + new + texts[file][at + len(old):]
        if code_in(wrong) not in (None, code_in(texts[file])):
            yield file, replace(right, files=right.files | {file: wrong.encode()})


def code_in(text):
    try:
        return [ast.dump(node) if isinstance(node, (ast.Name, ast.Constant)) else type(node)
                for node in ast.walk(ast.parse(text))
                if not isinstance(getattr(node, "value", None), str)]
    except SyntaxError:
        return None


def edited_functions(file, before, after):
    lines = set()
    matcher = difflib.SequenceMatcher(None, before.splitlines(), after.splitlines(), False)
    for kind, _, _, start, end in matcher.get_opcodes():
        if kind != "equal":
            lines.update(range(start + 1, end + 1) or [start, start + 1])
    return {each.title for each in outline({file: after})
            if any(each.first <= line <= each.last for line in lines)}


def measure(course, part_id, slips, most=None):
    """Yield the names shown, and those edited, for each slip that fails a public check."""
    right, count = read_submission(course.reference, course), 0
    with Grader(course, [part_id], trust=True) as grader:
        for file, wrong in slips(course, part_id, right):
            if not (edited := edited_functions(file, right.files[file], wrong.files[file])):
                continue
            files = files_for(course.rubrics[part_id], course, wrong, course_data(course))
            outcomes = grader.suite().judge(part_id, files).outcomes
            failed = [check for checks in outcomes.values() for check in checks
                      if check.status == "failed" and not check.hidden]
            if failed and failed[0].cause:  # A gate has none, and its message has the place.
                yield failed[0].suspects, edited
                if (count := count + 1) == most:
                    return


def measure_folder(folder):
    sources = {str(path): path.read_bytes() for path in folder.glob("solution/**/*.py")}
    if len(outline(sources)) < LEAST_FUNCTIONS:
        return
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch, "course")
        if not subprocess.run([sys.executable, "-m", "grader", "new", home, "--solution",
                               folder / "solution", "--tests", folder / "tests"],
                              stdout=subprocess.DEVNULL).returncode:
            yield from measure(load_course(home), "a", seeded, SLIPS_PER_FOLDER)


def tally(title, results):
    """Print the figures, and return whether they meet the goal."""
    among = sum(bool(edited & set(shown)) for shown, edited in results)
    first = sum(bool(edited & set(shown[:1])) for shown, edited in results)
    alone = [shown[0] in edited for shown, edited in results if len(shown) == 1]
    print(f"{title}: of {len(results)}, shown in {among} and first in {first}. One alone was right "
          f"in {sum(alone)} of {len(alone)}.", flush=True)
    return among >= GOAL * len(results) and sum(alone) >= GOAL * len(alone)


def main(arguments):
    results = []
    for each in arguments:
        if found := list(measure_folder(Path(each)) if Path(each, "solution").is_dir()
                         else measure(find_course(), each, planted)):
            tally(each, found)
        results += found
    return not tally("In all", results)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
