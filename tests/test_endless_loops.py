"""Nothing guesses that a loop is stuck. One that has used its whole limit three times gets less."""
import re

import pytest

from harness import Graded, edit, slm
from lab_harness import lab

either_way = pytest.mark.parametrize("beside", [False, True], ids=["apart", "beside"])
SPINS = """
    import time
    def spin(seconds):
        end = time.process_time() + seconds
        while time.process_time() < end:
            pass
    def other(seconds):
        end = time.process_time() + seconds
        while time.process_time() < end:
            pass"""
QUICK = "def spin(seconds): pass\ndef other(seconds): pass"
LIMITS = "call_seconds = 0.5\npart_seconds = 10"


def calls(*lines):
    return "import lab\n" + "".join(f"def test_{number}(): lab.{line}\n"
                                    for number, line in enumerate(lines))


@either_way
def test_a_slow_call_keeps_its_time_after_two_hangs_in_its_loop(tmp_path, beside):
    course = lab(tmp_path, QUICK, calls("spin(99)", "spin(99)", "spin(0.3)"), beside, limits=LIMITS)
    assert course.hand_in(SPINS).failed() == ["test_0", "test_1"]


@pytest.mark.slow
@either_way
def test_many_hangs_in_one_loop_leave_another_its_time(tmp_path, beside):
    """At half a second each, these hangs would use up the part's time."""
    course = lab(tmp_path, QUICK, calls(*["spin(99)"] * 25, "other(0.3)", "spin(0)"), beside,
                 limits=LIMITS)
    assert course.hand_in(SPINS).failed() == [f"test_{number}" for number in range(25)]
    assert all("lab.py:5: while" in check["message"] for check in course.graded.failures())


@either_way
def test_a_loop_that_swallows_the_stop_is_shown_by_its_line(tmp_path, beside):
    course = lab(tmp_path, QUICK, calls("spin(0)", "other(0)"), beside, limits=LIMITS).hand_in("""
        def spin(seconds):
            while True:
                try:
                    sum(range(10 ** 4))
                except BaseException:
                    pass
        def other(seconds): pass""")
    assert course.failed() == ["test_0"]
    assert "lab.py:3: while True:" in course.graded.failures()[0]["message"]


@either_way
def test_code_that_is_only_slow_is_told_so(tmp_path, beside):
    course = lab(tmp_path, QUICK, calls("spin(0)"), beside, limits=LIMITS).hand_in("""
        def spin(seconds):
            words = list(range(10 ** 6))
            for word in words:
                words.count(word)""")
    failure = course.grade()["test_0"]
    assert "too slow" in failure["message"] and "lab.py:4: for word" in failure["message"]
    assert "never ends" not in course.graded.screen


@either_way
def test_the_first_hang_is_told_before_the_report(tmp_path, beside):
    course = lab(tmp_path, QUICK, calls("spin(99)", "other(99)"), beside, limits=LIMITS)
    run = slm("grade", course.hand_in(SPINS).work, "--course", course.course)
    assert re.fullmatch(r'Note: "test_0" ran too long, .* at lab.py:5\. Grading goes on\.\n',
                        run.stderr)


@pytest.mark.slow
def test_a_hang_is_shown_by_its_loop_wherever_it_was_stopped(work):
    edit(work / "tokenizer.py", "        for character in line:\n",
         "        i = 0\n        while i < len(line):\n            i -= 1\n"
         "            character = line[0]\n")
    graded = Graded(work, "--part", "a")
    stopped = [check for check in graded.failures() + graded.failures("self_tests")
               if "ran too long" in check["message"] and not check["hidden"]]
    assert len(stopped) > 10 and len({check["cause"] for check in stopped}) == 1
    assert all(": while i < len(line):" in check["message"] for check in stopped)
