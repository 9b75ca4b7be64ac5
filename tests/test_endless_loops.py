"""A loop that can never end is stopped at once, and one that is only slow is left alone.

The limit here is far longer than any test would wait, so only a proof can have stopped a loop.
"""
import textwrap

import pytest

from harness import Graded, edit
from test_ordinary_checks import Lab

ENDLESS = {
    "nothing": "while True:\n    pass",
    "no_step": "i, word = 0, ''\nwhile i < len(text):\n    word = text[i] + word[:5]",
    "one_branch": """
        i, marks = 0, 0
        while i < len(text):
            character = text[i]
            if character.isalnum():
                i += 1
            else:
                marks += 1""",
    "skipped_step": """
        i = 0
        while i < len(text):
            if is_space(text[i]):
                continue
            i += 1""",
    "inner": """
        i = 0
        while i < len(text):
            j = i
            while j < len(text) and text[j] in LETTERS:
                last = text[j]
            i = j + 1""",
    "inside_for": "for i in range(3):\n    while text:\n        text.strip()",
    "never_reads_on": "line = text\nwhile line:\n    tokens = split(line)",
    "never_pops": "words = text.split()\nwhile words:\n    first = words[0]",
    "swallows": """
        try:
            while text:
                print(text)
        except BaseException:
            pass""",
}
SLOW = {
    "counts": "i = 0\nwhile i < N:\n    i += 1",
    "flag": "done, i = False, 0\nwhile not done:\n    i += 1\n    if i > N:\n        done = True",
    "breaks": "i = 0\nwhile True:\n    i += 1\n    if i > N:\n        break",
    "reads": "file = io.StringIO('a\\n' * N)\nline = 'a'\nwhile line:\n    line = file.readline()",
    "by_exception": "items = iter(range(N))\nwith suppress(StopIteration):\n"
                    "    while True:\n        next(items)",
    "by_chance": "while random.random() > 1 / N:\n    pass",
    "by_clock": "end = time.process_time() + 0.3\nwhile time.process_time() < end:\n    pass",
    "hidden_state": "counter = Counter()\nwhile not counter.done:\n    counter.step()",
    "global_flag": "while not DONE:\n    advance()",
    "second_name": """
        found, i = [], 0
        also = found
        while not found:
            i += 1
            if i > N:
                also.append(i)""",
    "long_rounds": "i = 0\nwhile i < 2:\n    i += 1\n    sum(map(is_space, 'a' * N))",
    "long_inner": "i = 0\nwhile i < 1:\n    for j in range(3 * N):\n        pass\n    i += 1",
    "entered_again": "for item in [1] * N:\n    i = 0\n    while i < 2:\n        i += 1",
    "called_again": "for _ in range(N):\n    split('ab')",
    "generator": "for _ in zip(range(N), forever()):\n    pass",
}
PRELUDE = """
import io, random, time
from contextlib import suppress
N, LETTERS, DONE, STEPS = 2_000_000, set("ab"), False, 0
def is_space(character):
    return character.isspace()
def split(line):
    i = 0
    while i < len(line):
        i += 1
def forever():
    go = True
    while go:
        yield 1
def advance():
    global DONE, STEPS
    STEPS += 1
    DONE = STEPS > N
class Counter:
    done, steps = False, iter(range(N, -1, -1))
    def step(self):
        self.done = not next(self.steps)
"""


def lab_of(folder, bodies, seconds):
    def module(bodies):
        return PRELUDE + "".join(
            f"def {name}(text):\n{textwrap.indent(textwrap.dedent(body), '    ')}\n"
            for name, body in bodies.items())

    checks = "import lab\n" + "".join(f"def test_{name}(): lab.{name}('ab c')\n" for name in bodies)
    lab = Lab(folder, module(dict.fromkeys(bodies, "pass")), {"test_lab.py": checks})
    (lab.course / "assignment/course.toml").write_text(
        f"[limits]\ncall_seconds = {seconds}\npart_seconds = 100_000\n")
    return lab.hand_in(module(bodies))


def test_a_loop_that_cannot_end_is_not_waited_for(tmp_path):
    checks = lab_of(tmp_path, ENDLESS, seconds=10_000).grade(timeout=120)
    assert len(checks) == len(ENDLESS)
    assert all("ran too long" in check["message"] for check in checks.values())


def test_a_slow_loop_is_left_to_end(tmp_path):
    assert lab_of(tmp_path, SLOW, seconds=60).failed() == []


@pytest.mark.parametrize("hang", ["while text: pass", "while random.random() < 1: pass"])
def test_a_hang_on_some_inputs_leaves_slow_answers_to_others_their_time(tmp_path, hang):
    code = f"""
        import random, time
        def f(text):
            if text == "bad":
                {hang}
            end = time.process_time() + 0.4
            while time.process_time() < end:
                pass"""
    lab = Lab(tmp_path, "def f(text): pass", {"test_lab.py": """
        import lab, pytest
        @pytest.mark.parametrize("text", ["bad"] * 4 + ["good"])
        def test_f(text): lab.f(text)"""})
    assert lab.hand_in(code).failed() == [f"test_f [bad{number}]" for number in range(4)]


def test_a_hang_is_shown_by_its_loop_wherever_it_was_stopped(work):
    edit(work / "tokenizer.py", "        for character in line:\n",
         "        i = 0\n        while i < len(line):\n            i -= 1\n"
         "            character = line[0]\n")
    graded = Graded(work, "--part", "a")
    stopped = [check for check in graded.failures() + graded.failures("self_tests")
               if "ran too long" in check["message"] and not check["hidden"]]
    assert len(stopped) > 10 and len({check["cause"] for check in stopped}) == 1
    assert all(": while i < len(line):" in check["message"] for check in stopped)
