"""`forbidden` in a rubric: the gate names each line that uses the real thing, and no other."""
import re

import pytest

from harness import edit, slm
from lab_harness import lab

RULES = ["sorted", ".sort", "while", "import heapq", "math.sqrt", ".join", "list"]
WORK = "def top(numbers):\n    return max(numbers)\n"
FAULTS = '''
import heapq  # !
from heapq import nlargest as most  # !
import builtins, importlib, math as maths
from builtins import sorted as ordered
from math import *
kept = sorted  # !
def a(xs): return sorted(xs)  # !
def b(xs): xs.sort()  # !
def c(xs): return builtins.sorted(xs), 1  # !
def d(xs): return ordered(xs)  # !
def e(xs): getattr(xs, "sort")()  # !
def f(xs, sorted=sorted): pass  # !
def g(xs): return __import__("heapq")  # !
def h(xs): return importlib.import_module("heapq")  # !
def i(x): return maths.sqrt(x)  # !
def j(x): return sqrt(x)  # !
def k(xs): return [sorted for sorted in sorted(xs)]  # !
def l(xs): return f"{sorted(xs)}"  # !
def m(xs):
    go = xs.sort  # !
    go()
def n(xs):
    while xs: xs.pop()  # !
def sort(xs):
    (xs
     .sort())  # !
class C:
    sorted = sort = 1
    def o(self, xs): return sorted(xs)  # !
if __name__ == "__main__":
    sorted = 3
'''
INNOCENT = '''
"""No sorted(xs), xs.sort() or while."""
import os
# import heapq
def sort(xs: list[int]) -> list:
    sorted = []
    def inner(): return sorted
    sort = "sorted"
    return sorted, sort, os.path.join("a", "b"), [list for list in xs]
def a(sorted, heapq, options):
    return sorted(heapq), options.sort, dict(sorted=1, sort=2), options.sorted()
def sqrt(x): return x
def list(x): return sqrt(x)
def b(x): return list(x)
'''
OWN_METHOD = '''
class Pile:
    def __init__(self): self.cards = []
    def sort(self):
        self.cards.sort()  # !
def a(pile):
    pile.sort()
    mine = [2, 1]
    mine.sort()  # !
'''


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    made = lab(tmp_path_factory.mktemp("forbidden"), WORK,
               "from lab import top\ndef test_top(): assert top([1, 3]) == 3")
    edit(made.course / "assignment/a/rubric.toml", "style =", f"forbidden = {RULES}\nstyle =")
    return made


def faulted(course, code, **others):
    course.hand_in(WORK + code, **others).grade()
    return {check["file"]: [int(line) for line in re.findall(r"\.py:(\d+)", check["message"])]
            for check in course.graded.failures("forbidden")}


def marked(code):
    return [number for number, line in enumerate((WORK + code).splitlines(), 1)
            if line.endswith("# !")]


@pytest.mark.parametrize("start", [0, 8, 16])
def test_each_use_is_named_by_its_line(course, start):
    """A report lists only eight, so the earlier ones are blanked."""
    lines = (WORK + FAULTS).splitlines()
    for number in marked(FAULTS)[:start]:
        lines[number - 1] = ""
    code = "\n".join(lines).removeprefix(WORK)
    assert faulted(course, code) == {"lab.py": marked(code)[:8]}
    assert course.graded.score == 0


def test_a_students_own_names_comments_and_strings_are_no_fault(course):
    assert faulted(course, INNOCENT) == {}
    assert course.graded.score == 100


def test_a_call_that_may_be_of_their_own_method_is_only_noted(course):
    assert faulted(course, OWN_METHOD) == {"lab.py": marked(OWN_METHOD)}
    assert "lab.py:9 calls `.sort`" in course.graded.report["notes"][0]


def test_a_helper_counts_if_it_is_imported(course):
    helpers = {f"{name}.py": "ordered = sorted" for name in ("used", "unused")}
    assert faulted(course, "import used", **helpers) == {"used.py": [1]}
    assert "does not allow the built-in `sorted`" in course.graded.screen


def test_a_rule_that_means_nothing_is_refused(tmp_path):
    made = lab(tmp_path, WORK, "def test_it(): import lab")
    edit(made.course / "assignment/a/rubric.toml", "style =", 'forbidden = ["sort"]\nstyle =')
    run = slm("grade", "--course", made.course)
    assert run.returncode == 3 and '".sort" for a method' in run.stderr
