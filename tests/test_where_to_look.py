"""A place is named on evidence, and a failure's first message does not mislead."""
import os
import signal
import subprocess
import sys

import pytest

from harness import PATIENCE, Graded, edit, slm
from lab_harness import Lab, lab

either_way = pytest.mark.parametrize("beside", [False, True], ids=["apart", "beside"])
JAR = """
    class Jar:
        def __init__(self, count):
            self.count = count
        def add(self, more):
            self.count += more
        def take(self, less):
            self.count -= less
        def __eq__(self, other):
            return self.count == other.count
        def __repr__(self):
            return f"Jar({self.count})"
    """
JAR_CHECKS = """
    import unittest
    from lab import Jar
    class JarTest(unittest.TestCase):
        def test_new(self):
            self.assertEqual(Jar(1), Jar(1))
        def test_empty(self):
            self.assertEqual(Jar(0).count, 0)
        def test_small_take(self):
            self.assertEqual(changed("take", 1), Jar(4))
        def test_large_take(self):
            self.assertEqual(changed("take", 5), Jar(0))
        def test_add(self):
            self.assertEqual(changed("add", 1), Jar(6))
    def changed(how, number):
        jar = Jar(5)
        getattr(jar, how)(number)
        return jar
    """
ASKS = """
    def total():
        return int(input()) + int(input())
    """


@either_way
def test_the_files_first_failure_names_only_what_it_ran(tmp_path, beside):
    course = lab(tmp_path, JAR, JAR_CHECKS, beside)
    checks = course.hand_in(JAR.replace("-=", "+=")).grade()
    suspects = checks["test_small_take"]["suspects"]
    assert suspects[0] == checks["test_small_take"]["function"] == "Jar.take"
    assert not {"Jar.add", "Jar.__repr__"} & {*suspects} and not checks["test_add"]["suspects"]
    assert [cause["checks"] for cause in course.graded.part()["causes"]] == [
        ["test_small_take", "test_large_take"]]
    assert f"lab.py:7, in Jar.take, or else in {suspects[1]}" in course.graded.screen


@either_way
def test_code_cannot_spell_a_hidden_input_by_what_it_runs(tmp_path, beside):
    course = Lab(tmp_path, "def echo(word): return word", {
        "test_lab.py": "from lab import echo\ndef test_a(): assert echo('a') == 'a'\n"
                       "def test_b(): assert echo('b') == 'b'",
        "hidden_lab.py": "import pytest\nfrom lab import echo\n"
                         "@pytest.mark.parametrize('word', ['plum'])\n"
                         "def test_word(word): assert echo(word) == word",
        **({"conftest.py": ""} if beside else {})})
    checks = course.hand_in("""
        import gc
        def plum():
            return None
        def echo(word):
            tasks = [each for each in gc.get_objects() if type(each).__name__ == "Task"]
            return plum() if word == "plum" else str([each.done for each in tasks])
        """).grade()
    assert checks["test_a"]["suspects"] == ["echo"] and "plum" not in course.graded.json
    assert [check["line"] for check in checks.values() if check["hidden"]] == [None]


def test_a_function_that_forgot_to_return_is_named_before_its_caller(tmp_path):
    code = """
        def size(word):
            if word:
                return len(word)
            return 0
        def both(one, other):
            return size(one) + size(other)
        """
    course = lab(tmp_path, code, """
        from lab import both
        def test_words(): assert both("a", "bc") == 3
        def test_first_is_empty(): assert both("", "bc") == 2
        def test_second_is_empty(): assert both("a", "") == 1
        """)
    checks = course.hand_in(code.replace("return 0", "")).grade()
    assert checks["test_first_is_empty"]["function"] == "size"


def test_what_a_test_typed_is_shown_and_so_is_its_running_out(tmp_path):
    course = lab(tmp_path, ASKS, """
        from unittest.mock import patch
        from lab import total
        def test_total():
            with patch("builtins.input", side_effect=["3", "4"]):
                assert total() == 7
        """)
    message = course.hand_in(ASKS.replace("+", "+ int(input()) +")).grade()["test_total"]["message"]
    assert "typed:    '3', '4'\nerror:    Your code asked for more input" in message


def test_a_program_that_crashed_shows_what_was_typed_and_printed(tmp_path):
    program = "if __name__ == '__main__':\n    print('Got', input())\n"
    course = lab(tmp_path, program, """
        from grader.judge.checks import run_program
        def test_run(): assert run_program("lab.py", stdin="4\\n").output == "Got 4\\n"
        """)
    message = course.hand_in(program + "    input()\n").grade()["test_run"]["message"]
    assert message.startswith("call:     $ python lab.py\ntyped:    '4'\nYour code asked for more")
    assert message.endswith("printed:  Got 4")


def test_a_wrong_signature_is_shown_beside_the_starters(work):
    edit(work / "tokenizer.py", "from_line(line: str)", "from_line(self, line)")
    [failure] = Graded(work, "--part", "a").failures("interface")
    *_, yours, starters = failure["message"].splitlines()
    assert "def get_tokens_from_line(self, line)" in yours
    assert starters.startswith("starter:  def get_tokens_from_line(line):")


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_ctrl_c_under_pdb_stops_in_the_loop(tmp_path):
    course = lab(tmp_path, "def count(): return 1", "import lab\ndef test_it(): assert lab.count()")
    course.hand_in("""
        def count():
            number = 41
            print("Looping", flush=True)
            while number:
                number = 41
        """)
    command = [sys.executable, "-u", "-m", "grader", "grade", course.work, "--course",
               course.course, "--check", "test_it", "--pdb", "--trust"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as run:
        run.stdin.write("c\np number + 1\nq\n")
        run.stdin.flush()
        next(line for line in run.stdout if "(Pdb) Looping" in line)
        run.send_signal(signal.SIGINT)
        assert "(Pdb) 42" in run.communicate(timeout=PATIENCE)[0]


def test_one_check_alone_names_the_place_that_the_report_does(tmp_path):
    course = lab(tmp_path, JAR, JAR_CHECKS).hand_in(JAR.replace("-=", "+="))
    run = slm("grade", course.work, "--course", course.course, "--check", "test_large_take")
    assert "lab.py:7, in Jar.take" in run.stdout
