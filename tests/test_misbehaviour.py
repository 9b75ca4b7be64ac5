"""Code that misbehaves costs only the checks that it touches, and the message names the cause."""
import textwrap

import pytest

from harness import Graded, append, copy_course, copy_solution, edit, points

TARGET = "        return set(self._counts)\n"


@pytest.fixture(scope="module")
def quick_course(tmp_path_factory):
    """The course with shorter time limits, so that these tests do not wait for the real ones."""
    root = copy_course(tmp_path_factory.mktemp("course"))
    edit(root / "assignment/course.toml", "call_seconds = 2", "call_seconds = 0.5")
    edit(root / "assignment/course.toml", "test_seconds = 6", "test_seconds = 0.5")
    return root


@pytest.fixture(scope="module")
def patient_course(tmp_path_factory):
    """The course with so much time that another limit is always reached first."""
    root = copy_course(tmp_path_factory.mktemp("course"))
    for old in ("call_seconds = 2", "test_seconds = 6", "part_seconds = 50"):
        edit(root / "assignment/course.toml", old, f"{old}00")
    return root


@pytest.fixture(scope="module")
def touched(tmp_path_factory):
    """What is lost if get_next_nodes simply raises an exception."""
    work = copy_solution(tmp_path_factory.mktemp("work"))
    edit(work / "word_node.py", TARGET, "        raise KeyError\n")
    return lost(Graded(work, "--part", "a"))


def lost(graded):
    return [[check["name"] for check in graded.failures(criterion)]
            for criterion in ("official", "self_tests")]


def plant(work, code):
    edit(work / "word_node.py", TARGET, textwrap.indent(code + "\n", " " * 8) + TARGET)


@pytest.mark.parametrize("code, cause", [
    ("while True:\n    pass", "ran too long"),
    ("while True:\n    try:\n        while True:\n            pass\n    except BaseException:\n"
     "        pass", "ran too long"),
    ("import re\nre.match('(a+)+$', 'a' * 60 + '!')", "ran too long"),
    ("import time\ntime.sleep(1000)", "slept or waited"),
    ("self.get_next_nodes()", "recursion went too deep"),
    ("input()", "waited for the keyboard"),
    ("breakpoint()", "debugger"),
    ("import pdb\npdb.set_trace()", "debugger"),
    ("exit(0)", "end the program"),
    ("raise KeyboardInterrupt", "KeyboardInterrupt"),
    ("import os\nos._exit(0)", "ended the Python process"),
    ("import ctypes\nctypes.string_at(0)", "crashed"),
    ("import os\nwhile True:\n    os.fork()", "does not allow"),
    ("import subprocess\nsubprocess.Popen(['sleep', '1000'])", "does not allow"),
    ("import os\nos.closerange(0, 100)", "ended the Python process"),
])
def test_misbehaviour_costs_only_what_it_touches(work, quick_course, touched, code, cause):
    assert_costs_only(touched, work, quick_course, code, cause)


@pytest.mark.slow
@pytest.mark.parametrize("code, cause", [
    ("hoard = []\nwhile True:\n    hoard.append('x' * 10 ** 7)", "too much memory"),
    ("with open('big', 'w') as file:\n    while True:\n        file.write('x' * 10 ** 6)", "disk"),
    ("for n in range(10 ** 9):\n    with open(str(n), 'w') as file:\n"
     "        file.write('x' * 10 ** 6)", "disk"),
    ("import os\nwhile True:\n    os.mkdir('a')\n    os.chdir('a')", "disk"),
])
def test_greed_costs_only_what_it_touches(work, patient_course, touched, code, cause):
    assert_costs_only(touched, work, patient_course, code, cause)


def assert_costs_only(touched, work, course, code, cause):
    plant(work, code)
    graded = Graded(work, "--part", "a", "--course", course)
    assert lost(graded) == touched
    assert cause in graded.failures()[0]["message"]
    assert cause in graded.failures("self_tests")[0]["message"]


def test_an_endless_loop_is_shown_by_its_line(work, quick_course):
    plant(work, "while True:\n    pass")
    graded = Graded(work, "--part", "a", "--course", quick_course)
    assert "word_node.py:" in graded.failures()[0]["message"]


@pytest.mark.parametrize("code, cause", [("while True:\n    pass", "ran too long"),
                                         ("input()", "waited for the keyboard")])
def test_a_module_that_cannot_be_imported_is_told_once(work, quick_course, code, cause):
    append(work / "tokenizer.py", code)
    graded = Graded(work, "--course", quick_course)
    fault, = graded.failures("compile", "b")
    assert cause in fault["message"] and fault["file"] == "tokenizer.py"
    assert graded.criterion("official")["score"] > 0


@pytest.mark.slow
def test_when_time_runs_out_the_report_is_still_whole(work, tmp_path):
    course = copy_course(tmp_path / "course")
    edit(course / "assignment/course.toml", "part_seconds = 50", "part_seconds = 2")
    edit(work / "word_node.py", "self._token = token", "__import__('time').sleep(1000)")
    graded = Graded(work, "--part", "a", "--course", course)
    checks = graded.criterion("official")["checks"]
    assert any("used up the time" in check["message"] for check in checks)
    assert sum(check["max_score"] for check in checks) == pytest.approx(points("a", "official"))
    assert 0 < graded.criterion("official")["score"] < points("a", "official")


def test_noise_costs_nothing(work):
    noise = ("import os\nimport sys\nimport warnings\nprint('x' * 10 ** 5, '\\udc80')\n"
             "print('x' * 10 ** 5, file=sys.stderr)\nos.write(1, b'x' * 10 ** 5)\n"
             "warnings.warn('x')\n")
    plant(work, noise)
    append(work / "tokenizer.py", "for _ in range(1000):\n    print('x' * 10 ** 4)")
    edit(work / "word_node.py", "return random", "print(self)\n        return random")
    graded = Graded(work)
    assert graded.score == points() and len(graded.json) < 100_000


@pytest.mark.parametrize("code", [
    "__import__('sys').stdout.reconfigure(encoding='utf-8')",
    "__import__('sys').setrecursionlimit(5000)",
    "__import__('logging').basicConfig(filename='debug.log')",
    "__import__('threading').Timer(1000, print).start()",
    "__import__('builtins').runs = getattr(__import__('builtins'), 'runs', 0) + 1\n"
    "assert __import__('builtins').runs == 1",
])
def test_harmless_habits_cost_nothing(work, code):
    append(work / "word_node.py", code)
    assert Graded(work).score == points()


def test_control_characters_and_markup_stay_text(work):
    plant(work, r"raise ValueError('\x1b[2J\x07\r\u202e[bold]loud[/nothing]' + 'x' * 10 ** 6)")
    graded = Graded(work, "--part", "a")
    assert r"\x1b[2J\x07\r\u202e[bold]loud[/nothing]" in graded.screen
    assert graded.screen.replace("\n", "").isprintable() and len(graded.json) < 100_000


@pytest.mark.parametrize("value, told", [
    ("['x' * 10 ** 6] * 20", "far more data"),
    ("__import__('itertools').count()", "count"),
    ("(lambda loop: loop.append(loop) or loop)([])", "[[[[...]]]]"),
    ("None", "None"),
])
def test_strange_values_are_wrong_answers(work, patient_course, value, told):
    edit(work / "tokenizer.py", "        return tokens\n\n", f"        return {value}\n\n")
    (work / "test_tokenizer.py").write_text("")
    assert told in Graded(work, "--part", "a", "--course", patient_course).failures()[0]["message"]


@pytest.mark.parametrize("source", ["x = " + "(" * 5000, "x = 1" + " + 1" * 40_000, "x = 1\0"],
                         ids=["nested", "long", "nul"])
def test_source_that_upsets_a_parser_fails_a_gate(work, source):
    append(work / "small_language_model.py", source)
    graded = Graded(work)
    assert (graded.part("a")["score"], graded.part("b")["score"]) == (points("a"), 0)
