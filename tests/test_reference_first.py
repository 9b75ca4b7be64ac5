"""`slm class`, `kit` and `gradescope` use no course that fails its own reference."""
import shutil

import pytest
from class_harness import HALF_RIGHT, RIGHT, TWO, column, write
from harness import copy_set_up, edit, patched, slm

HIDDEN = "checks/x/hidden.py"
BREAKS = [("weight=4", "weight=-1", "a weight of 0"), ("def test", "def (test", "does not load"),
          ("weight=4", "criterion='oficial'", "oficial"),
          ("2 * -7919\n", "2 * -7919\nmistyped\n", "mistyped")]
TELL_OF_GRADING = patched("""
def tell(event, args):
    if event == "subprocess.Popen" or event == "import" and args[0] == "grader.grading.grader":
        print("Grading begins.")
sys.addaudithook(tell)
""")


@pytest.fixture
def desk(desk):
    write(desk.course, {"solution/sums.py": RIGHT})
    copy_set_up(desk.course)
    return desk


def snapshot(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns)
            for path in folder.rglob("*") if path.is_file()}


def stopped(run):
    assert run.returncode == 3 and "Traceback" not in run.stderr, run.stdout + run.stderr
    return run.stderr


@pytest.mark.parametrize("command", ["class", "kit", "gradescope"])
def test_a_failing_reference_is_named_and_nothing_is_written(desk, command):
    write(desk.course, {"solution/sums.py": HALF_RIGHT})
    out = desk.out / "out.zip"
    args = [desk.download(TWO), "--out", out] if command == "class" else [out]
    told = stopped(slm(command, *args, cwd=desk.course))
    assert "It doubles below zero" in told and "It doubles 21" not in told
    assert not desk.out.exists()


@pytest.mark.parametrize("command", ["kit", "gradescope"])
def test_a_course_that_does_not_load_is_not_packed(desk, command):
    shutil.rmtree(desk.course / "solution")
    edit(desk.course / HIDDEN, "weight=4", "weight=-1")
    assert "weight of 0" in stopped(slm(command, desk.out / "out.zip", cwd=desk.course))
    assert not desk.out.exists()


@pytest.mark.parametrize("has_reference", [True, False])
def test_a_broken_course_leaves_earlier_results_as_they_are(desk, has_reference):
    if not has_reference:
        shutil.rmtree(desk.course / "solution")
    path = desk.download(TWO)
    desk.grade(path)
    before = snapshot(desk.out)
    adjust = desk.file("adjust.csv", "student,part,points,reason\nstudent-a,x,-1,Late\n")
    for old, new, told in BREAKS:
        edit(desk.course / HIDDEN, old, new)
        assert told in stopped(desk.run(path, "--jobs", 2, "--adjust", adjust))
        assert snapshot(desk.out) == before
        edit(desk.course / HIDDEN, new, old)
    desk.grade(path)
    assert "Graded now: 0." in desk.screen


def test_a_rerun_with_nothing_to_grade_checks_only_a_changed_reference(desk):
    path = desk.download(TWO)
    for grades in (True, False):
        run = slm("class", path, "--out", desk.out, "--jobs", 1, prefix=TELL_OF_GRADING,
                  cwd=desk.course)
        assert (run.returncode, run.stderr, "Grading begins." in run.stdout) == (0, "", grades)
    write(desk.course, {"solution/sums.py": HALF_RIGHT})
    assert "It doubles below zero" in stopped(desk.run(path))


def test_the_reference_need_not_earn_what_is_marked_by_hand(desk):
    write(desk.course, {"solution/essay.md": "Twice is more than once."})
    rows = desk.grade(desk.download(TWO), "--part", "x", "--part", "y")
    assert column(rows, "x.official") == {"student-a": "10", "student-b": "6"}
