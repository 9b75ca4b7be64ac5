"""Measures how often the first thing to fix points at the function that a mistake has edited.

    python tests/benchmarks/look_at.py [PART...]            the planted mistakes
    python tests/benchmarks/look_at.py --fresh [PART...]    seeded changes to code in other styles
    python tests/benchmarks/look_at.py --across a           part b's first cause, for a's mistakes
"""
import ast
import difflib
import random
import re
import sys
from pathlib import Path

from msgspec.structs import replace

from grader.causes import group_by_cause
from grader.course import find_course
from grader.course.verify.mistakes import read_mistakes
from grader.grading import Grader
from grader.read.reader import read_submission

TESTS = Path(__file__).resolve().parent.parent
STYLES = [*sorted(TESTS.glob("*_styles/*/")), TESTS / "neural_style"]
GOAL = 0.9
CHANGES_PER_FILE = 8
SLIPS = [(" == ", " != "), (" != ", " == "), (" < ", " <= "), (" <= ", " < "), (" > ", " >= "),
         (" >= ", " > "), (" + ", " - "), (" - ", " + "), (" += ", " = "), (" -= ", " += "),
         (" * ", " + "), (" / ", " * "), (" and ", " or "), (" or ", " and "), ("if not ", "if "),
         (".lower()", ""), (".extend(", ".append("), ("[0]", "[-1]"), ("[-1]", "[0]"),
         (" return ", " _ = "), ("True", "False"), (" is None", " is not None")]


def planted(course, part_id, reference):
    for mistake in read_mistakes(course, part_id) or []:
        if mistake.file.endswith(".py"):
            yield mistake.name, mistake.file, reference, mistake.planted_in(reference)


def fresh(course, part_id, reference):
    rubric = course.rubrics[part_id]
    for folder in STYLES:
        files = {path.name: path.read_bytes() for path in folder.glob("*.py")}
        right = replace(reference, files=reference.files | files)
        for file in sorted(files.keys() & set(rubric.files) - set(rubric.tests)):
            text = files[file].decode()
            slips = [(found.start(), old, new) for old, new in SLIPS
                     for found in re.finditer(re.escape(old), text)]
            random.Random(file).shuffle(slips)
            for at, old, new in slips[:CHANGES_PER_FILE]:
                wrong = text[:at] + new + text[at + len(old):]
                name = f"{folder.name}/{file}:{text.count(chr(10), 0, at) + 1}: {old!r} to {new!r}"
                yield name, file, right, replace(right, files=right.files | {file: wrong.encode()})


def edited_spans(before, after):
    """Return the lines of each edited function. For a constant, those that use it count."""
    lines = set()
    matcher = difflib.SequenceMatcher(None, before.splitlines(), after.splitlines(), False)
    for kind, _, _, start, end in matcher.get_opcodes():
        if kind != "equal":
            lines.update(range(start + 1, end + 1) or [start, start + 1])
    tops = [node for top in ast.parse(after).body
            for node in (top.body if isinstance(top, ast.ClassDef) else [top])]
    edited = [node for node in tops if lines & set(span(node))]
    constants = {name for node in edited if isinstance(node, (ast.Assign, ast.AnnAssign))
                 for name in names_in(getattr(node, "target", None) or node.targets[0])}
    return [span(node) for node in tops if node in edited or constants & names_in(node)]


def span(node):
    first = min(each.lineno for each in (node, *getattr(node, "decorator_list", [])))
    return range(first, node.end_lineno + 1)


def names_in(node):
    return {getattr(each, "id", None) or each.attr for each in ast.walk(node)
            if isinstance(each, (ast.Name, ast.Attribute))}


def measure(course, part_ids, cases):
    """Yield a hit or a miss for each case that fails an official check of the last part."""
    with Grader(course, part_ids, trust=True) as grader:
        for name, file, right, wrong in cases:
            part = grader.grade(wrong).parts[-1]
            # A planted edit may break a style rule, which is not what is measured here.
            first = next((cause.first for cause in group_by_cause(part) if cause.first.cause), None)
            if first:
                spans = edited_spans(right.files[file], wrong.files[file])
                is_hit = first.file == file and any(first.line in each for each in spans)
                if not is_hit:
                    print(f"  {part.id}: {name} -> {first.function or first.file}", flush=True)
                yield is_hit


def main(arguments):
    course = find_course()
    source = fresh if "--fresh" in arguments else planted
    reference = read_submission(course.reference, course)
    hits = []
    for part_id in [each for each in arguments if each[0] != "-"] or course.rubrics:
        later = [other for other, rubric in course.rubrics.items() if "--across" in arguments
                 and set(rubric.uses) & set(course.rubrics[part_id].files)]
        found = list(measure(course, [part_id, *later], source(course, part_id, reference)))
        print(f"Part {part_id}: {sum(found)} of {len(found)}", flush=True)
        hits += found
    print(f"In all: {sum(hits)} of {len(hits)}, {sum(hits) / len(hits):.1%}")
    return sum(hits) < GOAL * len(hits)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
