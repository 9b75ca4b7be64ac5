"""`slm verify` on a tiny course, spoilt in each way that it promises to notice."""
import shutil

import pytest

from class_harness import CHECKS, write
from harness import append, edit, slm

HANDOUT = """Part x is worth 10 points.

| `n` | 2 | Another table, which is not the rubric. |

Write `double(n)`.

| `compile` | 0 |
| `interface` | 0 |
| `style` | 0 |
| `official` | 10 |
"""
REFERENCE = "def double(n):\n    return 2 * n\n"


def mistake(name, old, new, file="sums.py"):
    return f"[[mistake]]\nname = {name!r}\nfile = {file!r}\nold = {old!r}\nnew = {new!r}\n"


@pytest.fixture
def course(desk):
    """A sound course with one part, x."""
    desk.set_style("gate")
    shutil.rmtree(desk.course / "assignment/y")
    edit(desk.course / "assignment/x/rubric.toml", "[interface]",
         '[interface]\n"sums.py" = ["double(n)"]')
    return write(desk.course, {
        "assignment/x/handout.md": HANDOUT,
        "solution/sums.py": REFERENCE,
        "checks/x/mistakes.toml": mistake("Triples", "2", "3") + mistake(
            "Only a hidden check sees it", ["2 * n", "2 * m"], ["2 * m", "2 * abs(n)"])})


def failures(course):
    """Return what is told under each claim that fails, by the claim's first two words."""
    run = slm("verify", cwd=course)
    assert (run.returncode, run.stderr) == (1, ""), run.stdout + run.stderr
    assert run.stdout.endswith("The course is not sound: see part x.\n")
    claims = [text.split("\n  ok ")[0] for text in run.stdout.split("  FAIL  ")[1:]]
    return {" ".join(text.split()[:2]): text for text in claims}


def test_a_sound_course_passes_even_with_windows_line_ends(course):
    for name in ("assignment/x/handout.md", "solution/sums.py", "checks/x/mistakes.toml"):
        (course / name).write_text((course / name).read_text(), "utf-8-sig", newline="\r\n")
    run = slm("verify", cwd=course)
    assert run.returncode == 0 and run.stdout.count("  ok  ") == 6, run.stdout + run.stderr
    assert "mistake is caught (2)" in run.stdout and run.stdout.endswith("The course is sound.\n")


def test_a_part_that_is_off_is_examined_unless_another_is_named(course):
    for folder in ("assignment", "checks"):
        shutil.copytree(course / folder / "x", course / folder / "z")
    (course / "assignment/z/handout.md").unlink()
    run = slm("verify", cwd=course)
    assert run.returncode == 1 and "z/handout.md is missing" in run.stdout
    assert slm("verify", "--part", "x", cwd=course).returncode == 0


def test_a_wrong_reference_is_shown_and_catches_no_mistake(course):
    edit(course / "solution/sums.py", "2 * n", "2*abs( n)")
    told = failures(course)
    assert told.keys() == {"The reference", "Every planted"}
    assert "double(-7919)" in told["The reference"] and "E201" in told["The reference"]
    assert "Not tried" in told["Every planted"]


def test_a_starter_that_fails_a_gate_or_earns_points(course):
    write(course, {"starter/sums.py": "import os\n\n\ndef double(n):\n    return 42\n"})
    told = failures(course)
    assert told.keys() == {"The starter"}
    assert "F401" in told["The starter"] and "6 for: It doubles 21" in told["The starter"]


def test_signatures_that_differ(course):
    edit(course / "starter/sums.py", "(n)", "(n: int)")
    append(course / "starter/sums.py", "class Sum:\n    def __len__(self):\n        pass")
    append(course / "solution/sums.py", "def halve(n):\n    pass\n\n\ndef _helper():\n    pass")
    told = failures(course)
    assert told.keys() == {"Stubs and"} and "_helper" not in told["Stubs and"]
    for fault in ("double(n: int)", "Sum.__len__ is only in the starter",
                  "halve is only in the reference"):
        assert fault in told["Stubs and"]


def test_points_that_differ_from_the_handout(course):
    edit(course / "assignment/x/rubric.toml", "points = 10", "points = 12.5")
    edit(course / "assignment/x/handout.md", "`style`", "`neatness`")
    told = failures(course)
    assert told.keys() == {"The points"}
    for fault in ("`official` has 10 in the handout, and 12.5", "| `style` | 0 |", "`neatness`",
                  "is worth 10 points"):
        assert fault in told["The points"]


def test_a_file_of_checks_that_the_rubric_leaves_out(course):
    write(course, {"checks/x/hidden_more.py": CHECKS["hidden.py"]})
    assert "hidden_more.py" in failures(course)["Every check"]


def test_mistakes_that_no_official_check_catches(course):
    write(course, {"checks/x/mistakes.toml": "".join([
        mistake("Triples", "2", "3"),
        mistake("Wrong at 5", "2 * n", "2 * n + (n == 5)"),
        mistake("Only untidy", "2 * n", "2*n  ;"),
        mistake("Unreadable", "2 * n", "2 *"),
        mistake("Stale", "n + n", "n"),
        mistake("Vague", "n", "m"),
        mistake("Uneven", ["2", "*"], ["3"]),
        mistake("Lost", "2", "3", file="gone.py")])})
    told = failures(course)
    assert told.keys() == {"Every planted"} and "Triples" not in told["Every planted"]
    for fault in ("Not caught: Wrong at 5", "Not caught: Only untidy", "no check: Unreadable",
                  "0 times in sums.py: Stale", "3 times in sums.py: Vague", "length: Uneven",
                  "no gone.py: Lost"):
        assert fault in told["Every planted"]


def test_an_empty_catalogue_proves_nothing(course):
    write(course, {"checks/x/mistakes.toml": ""})
    assert "lists none" in failures(course)["Every planted"]


@pytest.mark.parametrize("file, old, new, told", [
    ("checks/x/public.py", "weight=6", "weight=-1", "a weight of 0 or more"),
    ("checks/x/public.py", "weight=6", "criterion='oficial'", "oficial"),
    ("checks/x/mistakes.toml", "name = 'Triples'", "nmae = 'Triples'", "nmae"),
    ("assignment/x/rubric.toml", "points", "pionts", "pionts"),
    ("assignment/x/rubric.toml", "hidden.py", "hidden_gone.py", "hidden_gone.py is missing"),
])
def test_a_course_that_does_not_load_exits_3(course, file, old, new, told):
    edit(course / file, old, new)
    run = slm("verify", cwd=course)
    assert (run.returncode, run.stdout) == (3, "")
    assert told in run.stderr and "Traceback" not in run.stderr


def test_without_a_reference_there_is_nothing_to_verify(course):
    shutil.rmtree(course / "solution")
    run = slm("verify", cwd=course)
    assert run.returncode == 2 and "no solution/" in run.stderr
