"""An instructor's ordinary tests, as official checks."""
import re
import shutil
import subprocess
import sys

import pytest

from harness import ROOT, edit
from lab_harness import APART, Lab, lab

SHOP = ROOT / "tests/samples/shop"


@pytest.fixture(scope="module")
def shop_course(tmp_path_factory):
    checks = {name: (SHOP / name).read_text() for name in ("conftest.py", "test_shop.py",
                                                           "prices.json")}
    return Lab(tmp_path_factory.mktemp("shop"), (SHOP / "shop.py").read_text(), checks, "shop")


@pytest.fixture
def shop(shop_course, tmp_path):
    shop_course.work = tmp_path / "work"
    return shop_course.hand_in((SHOP / "shop.py").read_text())


def failed_under_pytest(shop):
    folder = shutil.copytree(SHOP, shop.work.with_name("plain"))
    shutil.copy(shop.work / "shop.py", folder)
    run = subprocess.run([sys.executable, "-m", "pytest", "-q", "--tb=no", "-rfE"], cwd=folder,
                         capture_output=True, text=True)
    assert run.returncode < 2, run.stdout
    return set(re.findall(r"(?m)^(?:SUB)?(?:FAILED|ERROR).*::(\w+)", run.stdout))


def test_right_code_passes_as_under_pytest(shop):
    checks = shop.grade()
    assert [check["message"] for check in checks.values() if not check["passed"]] == []
    assert failed_under_pytest(shop) == set()
    assert len(checks) == 34 and "Attributes are read and written" in checks
    assert "test_skipped" not in checks and "test_skips_itself" not in checks


@pytest.mark.parametrize("old, new", [
    ("return sum(item.price for item in self.items)", "return len(self.items)"),
    ("[] if items is None else items", "list(items or [])"),
    ("class SoldOutError(ShopError, LookupError)", "class SoldOutError(KeyError)"),
    ("    items.sort(key=key)\n    return items", "    return sorted(items, key=key)"),
    ("    LARGE = 2", "    LARGE = 3"),
])
def test_wrong_code_fails_the_tests_that_it_fails_under_pytest(shop, old, new):
    edit(shop.work / "shop.py", old, new)
    failed = {name.replace("Attributes are read and written", "test_attributes").split()[0]
              for name in shop.failed()}
    assert failed == failed_under_pytest(shop) != set()


def test_a_failure_shows_the_calls_both_values_and_the_line(tmp_path):
    course = lab(tmp_path, (SHOP / "shop.py").read_text(), """
        import unittest
        from shop import Basket, Item
        class Test(unittest.TestCase):
            def test_total(self):
                with self.subTest():
                    self.assertEqual(2, Basket([Item('x', 2)]).total)""", module="shop")
    edit(course.work / "shop.py", "sum(item.price for item in self.items)", "len(self.items)")
    check = course.grade()["test_total"]
    assert check["file"] == "shop.py" and check["message"] == (
        "set-up:   from shop import Basket, Item\n"
        "call:     Basket([Item('x', 2)]).total\nexpected: 2\nactual:   1")


def test_a_long_list_is_kept_in_step(tmp_path):
    course = lab(tmp_path, "class Table:\n    def __init__(self, rows): self.rows = rows\n"
                 "    def top(self): return max(self.rows)", """
        from lab import Table
        def test_top():
            rows = list(range(50_000, 0, -1))
            assert Table(rows).top() == rows[0]""")
    assert APART in course.ways()
    edit(course.work / "lab.py", "return max", "self.rows.sort(); return max")
    assert course.failed() == ["test_top"]


def test_expected_and_actual_are_told_apart_in_either_order(tmp_path):
    code = "def same(value):\n    return value"
    checks = lab(tmp_path, code, """
        from lab import same
        def test_usual(): assert same(1) == 2
        def test_reversed(): assert 2 == same(1)
        def test_reversed_and_kept():
            kept, _ = same([1]), same(0)
            assert [2] == kept
        def test_derived_after_an_equal_result():
            same(2)
            assert len(same('a')) == 2
        def test_derived_from_a_value_that_is_gone():
            assert round(same(1.0)) == float('2')
        """).grade()
    assert len(checks) == 5
    for check in checks.values():
        assert re.search(r"expected: \[?2.*\nactual:   \[?1", check["message"]), check["message"]


def test_a_missing_name_fails_its_file_and_keeps_the_maximum(shop):
    edit(shop.work / "shop.py", "VAT = 20", "")
    checks = shop.grade().values()
    assert all("cannot import name 'VAT'" in check["message"] for check in checks)
    assert (shop.graded.score, shop.graded.report["max_score"]) == (0, 100)


def test_an_error_that_is_named_like_one_of_pytests_keeps_its_text(tmp_path):
    course = lab(tmp_path, "def play(): return 1",
                 "from lab import play\ndef test_play(): assert play() == 1")
    course.hand_in("class FixtureLookupError(Exception): pass\n"
                   "def play(): raise FixtureLookupError('no match on ' + 'Sunday')")
    assert "no match on Sunday" in course.grade()["test_play"]["message"]


def test_a_hang_costs_its_own_test_even_if_that_catches_it(tmp_path):
    course = lab(tmp_path, "class Box:\n    def get(self, n):\n        return 1 / n", """
        import pytest
        from lab import Box
        BOX = Box()
        def test_zero():
            with pytest.raises(Exception):
                BOX.get(0)
        def test_one():
            assert BOX.get(1) == 1""")
    course.hand_in("class Box:\n    def get(self, n):\n        while not n:\n            pass\n"
                   "        return 1")
    assert course.failed() == ["test_zero"] and "ran too long" in course.graded.screen


RIGGED = """
class Rigged{base}:
    __hash__ = lambda self: 0
    __eq__ = __lt__ = __le__ = __gt__ = __ge__ = __contains__ = lambda self, other: True
    __ne__ = lambda self, other: False
    __sub__ = __rsub__ = lambda self, other: 0
    difference = lambda self, other: set()
number = words = point = Rigged
"""


@pytest.mark.parametrize("base", ["", "(int)", "(list)", "(str)", "(dict)", "(tuple)"])
def test_rigged_comparisons_pass_nothing(tmp_path, base):
    course = lab(tmp_path, """
        import dataclasses
        def number(): return 3.5
        def words(): return {"a"}
        @dataclasses.dataclass
        class point: x: int = 1""", """
        import unittest, pytest
        from lab import number, point, words
        def test_equal(): assert number() == 3.5 or 3.5 == number() or number() in [3.5]
        def test_not_unequal(): assert not number() != 3.5
        def test_nested(): assert {"k": [number()]} == {"k": [3.5]}
        def test_approx(): assert number() == pytest.approx(3.5)
        def test_near(): assert abs(number() - 3.5) < 0.01
        def test_between(): assert 3 < number() < 4
        def test_in(): assert "a" in words()
        def test_objects(): assert point() == point()
        class Test(unittest.TestCase):
            def test_almost(self): self.assertAlmostEqual(number(), 3.5)
            def test_sets(self): self.assertSetEqual(words(), {"a"})""")
    assert course.failed() == [] and APART in course.ways()
    assert len(course.hand_in(RIGGED.format(base=base)).failed()) == 10


@pytest.mark.parametrize("code", [
    "raise __import__('unittest').SkipTest",
    "raise type('Skipped', (BaseException,), {'__module__': '_pytest.outcomes'})",
    "raise type('Skipped', (BaseException,), {'__module__': 'pytest.outcomes'})",
    "raise KeyboardInterrupt", "raise SystemExit(0)", "return range(10 ** 12)"])
def test_code_cannot_skip_a_test_or_stop_the_run(tmp_path, code):
    course = lab(tmp_path, "def f(): return [1]", """
        from lab import f
        def test_f(): assert list(f()) == [1]
        def test_is_there(): assert callable(f)""")
    assert course.hand_in(f"def f(): {code}").failed() == ["test_f"]


def test_a_test_that_skips_for_want_of_a_function_earns_nothing(tmp_path):
    course = lab(tmp_path, "def f(): pass\ndef g(): pass", """
        import lab, pytest
        G = getattr(lab, "g", None)
        def test_f(): assert lab.f() is None
        @pytest.mark.skipif(not hasattr(lab, "g"), reason="")
        def test_marked(): assert lab.g() is None
        def test_asks():
            if G is None: pytest.skip()
            assert G() is None""")
    assert course.failed() == []
    assert course.hand_in("def f(): pass").failed() == ["test_marked", "test_asks"]


def test_a_star_import_cannot_replace_the_checks_own_names(tmp_path):
    course = lab(tmp_path, "def f(): return [2, 1]", """
        from lab import *
        def test_f(): assert sorted(f()) == [1, 2]""")
    assert course.failed() == []
    assert course.hand_in("def f(): pass\ndef sorted(_): return [1, 2]").failed() == ["test_f"]
    assert course.hand_in("").failed() == ["test_f"]


@pytest.mark.parametrize("code", [
    "return {hidden!r}", "__import__('os').symlink({hidden!r}, 'out.txt'); return 'out.txt'",
    "__import__('os').mkfifo('out.txt'); return 'out.txt'", "return {solution!r}"])
def test_a_check_cannot_be_made_to_read_a_secret(tmp_path, code):
    course = Lab(tmp_path, "def save():  # SECRET\n    open('out.txt', 'w').write('x')\n"
                 "    return 'out.txt'", {
                     "test_lab.py": "import lab\ndef test_save(): "
                                    "assert open(lab.save()).read() == 'x'",
                     "hidden_lab.py": "# SECRET\ndef test_more(): assert True"})
    course.hand_in("def save(): " + code.format(
        hidden=str(course.course / "checks/a/hidden_lab.py"),
        solution=str(course.course / "solution/lab.py")))
    assert course.failed() == ["test_save"] and "SECRET" not in course.graded.json


def test_hidden_inputs_stay_out_of_titles_and_of_public_checks(tmp_path):
    course = Lab(tmp_path, "import os\ndef look(name): return os.path.exists(name)", {
        "hidden_data.txt": "x", "test_lab.py": """
            from lab import look
            def test_public(): assert not look("hidden_data.txt")""", "hidden_lab.py": """
            import pytest
            from lab import look
            @pytest.mark.parametrize("name", ["hidden_data.txt"])
            def test_hidden(name): assert look(name)"""})
    assert course.failed() == [] and "hidden_data" not in course.graded.json


def test_the_judge_answers_no_request(tmp_path):
    course = lab(tmp_path, "def f(): return 1", "import lab\ndef test_f(): assert lab.f() == 1")
    course.hand_in("""
        import sys
        def f():
            server = sys.modules["grader.sandbox.guest.server"]
            update = server.current().serve.__self__.update()
            server.current()._exchange(server.Request("call", [["same", "os:getcwd"]], update))
            return 1""")
    assert course.failed() == ["test_f"] and "could not read" in course.graded.screen


def test_a_program_can_be_fed_and_starts_afresh(tmp_path):
    course = lab(tmp_path, """
        import io, logging, sys
        if __name__ == "__main__":
            sys.stdout = io.TextIOWrapper(sys.stdout.buffer)
            logging.runs = getattr(logging, "runs", 0) + 1
            print(int(input()) + logging.runs)
            sys.exit("bye")""", """
        from grader.judge.checks import run_program
        def test_twice():
            for _ in range(2):
                assert run_program("lab.py", stdin="3\\n") == (1, "4\\n", "bye\\n")""")
    assert course.failed() == []
    message = course.hand_in("if __name__ == '__main__': 1 / 0").grade()["test_twice"]["message"]
    assert "$ python lab.py\ntyped:    '3'" in message and "lab.py:1" in message
