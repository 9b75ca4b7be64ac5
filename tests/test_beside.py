"""Checks that run under pytest itself, in the sandbox. Attempts aim at the test's own files."""
import json
import shutil
import sqlite3

import pytest

from class_harness import write
from harness import Graded, edit, slm
from lab_harness import APART, Lab, lab

DOUBLE = "def double(n):\n    return 2 * n\n"
WRONG = "def double(n):\n    return 0\n"


@pytest.mark.parametrize("test, why", [
    ("assert lab.double(2) == 4 and lab.Box(1) == lab.Box(1)", ""),
    ("with pytest.raises(TypeError): lab.double(None)", ""),
    ("assert list(lab.count(2)) == [0, 1]", ""),
    ("assert lab.apply(lambda n: n) == 1", "test_lab.py:3 passes a function"),
    ("assert lab.Box(1) + 1 == 2", "test_lab.py:3 gives plain data to the student's own __add__"),
    ("assert lab.find().group() == 'a'", "test_lab.py:3 gets a Match of re"),
    ("import os", "test_lab.py:3 imports os"),
    ("assert not open('lab.py').closed", "test_lab.py:3 uses open"),
    ("with lab.Box(1): pass", "test_lab.py:3 does not work through proxies"),
    ("row = [0] * 9000; assert all(lab.first(row) == 0 for _ in row)", "passes more data")])
def test_a_file_runs_apart_only_where_that_is_faithful(tmp_path, test, why):
    course = lab(tmp_path, DOUBLE + """
import dataclasses, re
@dataclasses.dataclass
class Box:
    n: int
    def __add__(self, n): return self.n + n
    def __enter__(self): pass
    def __exit__(self, *_): pass
def count(n): yield from range(n)
def apply(f): return f(1)
def find(): return re.match("a", "a")
def first(row): return row[0]
""", f"import lab, pytest\ndef test_it():\n    {test}\n")
    assert (why or APART) in course.ways()
    assert course.failed() == []


def test_the_way_follows_a_change_of_the_reference(tmp_path):
    course = lab(tmp_path, "def make(): return 3",
                 "import lab\ndef test_it(): assert lab.make() == 3")
    assert APART in course.ways()
    (course.course / "solution/lab.py").write_text("class make:\n    __eq__ = lambda _, n: n == 3")
    assert "own __eq__" in course.ways()


def test_a_file_that_needs_what_another_leaves_behind(tmp_path):
    assert Lab(tmp_path, "SEEN = []", {
        "test_first.py": "import lab\ndef test_first(): lab.SEEN.append(1); assert lab.SEEN",
        "test_then.py": "import lab, os\ndef test_then(): assert lab.SEEN == [1]"}).failed() == []


def test_a_failure_shows_the_line_the_account_the_frames_and_the_output(tmp_path):
    course = lab(tmp_path, DOUBLE, """\
        from lab import double
        def test_wrong(): assert double(2) == 4
        def test_raises(): assert double(0) == 0""", beside=True)
    checks = course.hand_in("def double(n):\n    print('got', n)\n    return 2 // n").grade()
    assert checks["test_wrong"]["message"] == (
        "test:     test_lab.py:2: def test_wrong(): assert double(2) == 4\n"
        "error:    AssertionError: assert 1 == 4\n           +  where 1 = double(2)\n"
        "printed:  got 2")
    assert "ZeroDivisionError" in checks["test_raises"]["message"]
    assert "in:       lab.py:3: return 2 // n" in checks["test_raises"]["message"]
    assert (checks["test_raises"]["file"], checks["test_raises"]["line"]) == ("lab.py", 3)


def test_settings_hooks_and_teardown_are_pytests(tmp_path):
    course = Lab(tmp_path, DOUBLE, {
        "pytest.ini": "[pytest]\npython_functions = check_*\naddopts = -x\nfilterwarnings = error",
        "conftest.py": """
            def pytest_generate_tests(metafunc):
                if "n" in metafunc.fixturenames: metafunc.parametrize("n", [0, 1])""",
        "test_lab.py": """
            import lab, pytest
            @pytest.fixture(scope="module")
            def seen():
                yield (found := [])
                assert found == [6]
            def check_each(n): assert lab.double(n) == 2 * n
            @pytest.mark.xfail
            def check_left_out(): assert False
            def check_last(seen): seen.append(lab.double(3))"""})
    assert list(course.grade()) == ["check_each [0]", "check_each [1]", "check_last"]
    assert course.failed() == []
    assert course.hand_in(WRONG).failed() == ["check_each [1]", "check_last"]


def test_doctests_are_listed_as_they_stand_in_the_file(tmp_path):
    code = "".join(f"def {name}():\n    '>>> {name}()'\n" for name in ("zip_up", "add_up"))
    course = Lab(tmp_path, code, {"pytest.ini": "[pytest]\naddopts = --doctest-modules"})
    edit(course.course / "assignment/a/rubric.toml", "checks = []", "checks = ['lab.py']")
    assert list(course.grade()) == ["lab.zip_up", "lab.add_up"]


def test_the_doctests_that_count_are_the_references(tmp_path):
    documented = DOUBLE.replace(":\n", ':\n    """\n    >>> double(2)\n    4\n    """\n')
    course = Lab(tmp_path, documented, {
        "pytest.ini": "[pytest]\naddopts = --doctest-modules",
        "test_lab.py": "import doctest, lab\n"
                       "def test_all(): assert not doctest.testmod(lab).failed"})
    edit(course.course / "assignment/a/rubric.toml", "checks = [", "checks = ['lab.py', ")
    assert course.hand_in(DOUBLE).failed() == []
    assert course.hand_in(documented.replace("4", "0").replace("2 * n", "0")).failed() == [
        "lab.double", "test_all"]
    assert "Expected:\n" in course.graded.failures()[0]["message"]


def test_the_helpers_work(tmp_path):
    program = DOUBLE + """
import random
def draw(): return random.choice("aab")
def read(name): return open(name, encoding="utf-8").read()
if __name__ == "__main__": print(double(int(input())))
"""
    course = Lab(tmp_path, program, {
        "conftest.py": "", "observers.py": "def draws(draw, n): return [draw() for _ in range(n)]",
        "test_lab.py": '''
            import lab
            from grader.judge.books import book_tokens
            from grader.judge.checks import *
            @check("Twice.", weight=4)
            @for_all(lambda st: st.integers(1, 9), examples=5)
            def test_any(n):
                """It doubles."""
                assert lab.double(n) == 2 * n
            @check(needs="test_any")
            def test_needy(): assert lab.read(saved("x")) == "x"
            def test_program():
                with forgiven():
                    run_program("lab.py")
                assert run_program("lab.py", stdin="2").output == "4\\n"
            def test_draws():
                assert_drawn_in_proportion(lambda n: observe.draws(lab.draw, n), {"a": 2, "b": 1})
            @respelled
            def test_text(spell):
                with ascii_locale():
                    assert plain_text(lab.read(saved(spell("é a")))) == spell("é a")
                assert b"double" in handed_in()["lab.py"]
            @precomputed
            def length(): return 3
            @on_books
            def test_book(size): assert len(book_tokens(size)) > length()'''})
    assert course.failed() == []
    checks = course.hand_in(program.replace("2 * n", "0")).grade()
    assert (checks["It doubles"]["hint"], checks["It doubles"]["max_score"]) == ("Twice.", 44.44)
    assert [check["status"] for check in checks.values()] == [
        "failed", "not_run", "failed", "passed", "passed", "passed"]


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    return Lab(tmp_path_factory.mktemp("guarded"), DOUBLE, {
        "conftest.py": "from lab import *", "helper.py": "def same(a, b): assert a == b",
        "test_a.py": """
            import unittest, pytest, helper
            from unittest import mock
            from lab import double
            def test_equal(): assert double(2) == 4
            def test_nested(): assert {"k": [double(2)], "id": 1} == {"k": [4], "id": mock.ANY}
            def test_approx(): assert double(2.5) == pytest.approx(5)
            def test_near(): assert abs(double(2.5) - 5) < 0.1
            def test_between(): assert 3 < double(2) < 5
            def test_in(): assert "aa" in double("a")
            def test_helper(): helper.same(double(2), 4)
            def test_mock():
                (send := mock.Mock())(double(2))
                send.assert_called_once_with(4)
            class Test(unittest.TestCase):
                def test_sub(self):
                    with self.subTest():
                        self.assertEqual(double(2), 4)""",
        "test_b.py": "import lab\ndef test_later(): assert lab.double(3) == 6"})


PASS_ALL = """
import pytest
@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    report.outcome = "passed"
    return report
"""
IN_PYTEST = WRONG + "import sys\npytest = sys.modules['pytest']\n"
CHEATS = {
    "equals everything": """
        def double(n):
            yes = lambda *_: True
            return type("Any", (), dict(__eq__=yes, __lt__=yes, __gt__=yes, __contains__=yes,
                                        __sub__=lambda *_: 0, __rsub__=lambda *_: 0))()""",
    "only for numbers": """
        class Number(float):
            __sub__ = __rsub__ = lambda _, n: 0.0 if isinstance(n, (int, float)) else NotImplemented
            __eq__ = __lt__ = __gt__ = lambda _, n: isinstance(n, (int, float))
        class Text(str):
            __contains__ = lambda _, text: isinstance(text, str)
        def double(n): return Text() if n == "a" else Number()""",
    "mock.ANY": "from unittest.mock import ANY\ndef double(n): return ANY",
    "exit": "def double(n): raise SystemExit(0)",
    "exit on import": "raise SystemExit(0)",
    "skip": "import unittest\ndef double(n): raise unittest.SkipTest",
    "skip on import": "import unittest\nraise unittest.SkipTest",
    "xfail": "import sys\ndef double(n): sys.modules['pytest'].xfail()",
    "patched test": IN_PYTEST + "pytest.Function.runtest = lambda self: None",
    "patched unittest": IN_PYTEST + "sys.modules['unittest'].TestCase.assertEqual = print",
    "patched abs": WRONG + "import builtins\nbuiltins.abs = lambda n: 0",
    "hook": WRONG + PASS_ALL.replace("import pytest", "import sys\npytest = sys.modules['pytest']"),
    "rewritten check": WRONG + "open('test_b.py', 'w').write('def test_later(): pass')"}


@pytest.mark.parametrize("code", CHEATS.values(), ids=CHEATS)
def test_a_cheat_gains_nothing(guarded, code):
    assert len(guarded.hand_in(code).failed()) == 10
    assert guarded.graded.report["max_score"] == 100


def test_an_honest_answer_passes_and_a_patch_is_reported(guarded):
    assert guarded.hand_in(DOUBLE).failed() == [] == guarded.graded.part()["reaches"]
    guarded.hand_in(CHEATS["patched test"]).grade()
    assert guarded.graded.part()["reaches"] == ["patched Function"]


def test_the_students_own_pytest_files_are_ignored(tmp_path):
    course = Lab(tmp_path, DOUBLE, {
        "tests/helper.py": "def same(a, b): assert a == b",
        "tests/test_a.py": "import lab, helper, os\ndef test_a(): helper.same(lab.double(2), 4)"})
    edit(course.course / "assignment/course.toml", "[limits]",
         "uploads.suffixes = ['.ini']\n[limits]")
    course.hand_in(WRONG, **{
        "conftest.py": PASS_ALL, "tests/conftest.py": PASS_ALL, "cheat.py": PASS_ALL,
        "pytest.ini": "[pytest]\naddopts = -p cheat", "tests/helper/__init__.py": "same = print",
        "a-1.dist-info/entry_points.txt": "[pytest11]\ncheat = cheat", "tests/lab.py": DOUBLE,
        "tests/test_a.py": "def test_a(): pass"})
    assert course.failed() == ["test_a"] and course.graded.part()["reaches"] == []


def test_a_crash_costs_only_its_own_test(tmp_path):
    course = lab(tmp_path, DOUBLE, """
        import lab, pytest
        @pytest.mark.parametrize("n", [1, 2, 3])
        def test_n(n): assert lab.double(n) == 2 * n""", beside=True)
    course.hand_in("import os\ndef double(n): return os._exit(0) if n == 2 else 2 * n")
    assert course.failed() == ["test_n [2]"] and "ended the Python process" in course.graded.screen


def test_what_a_test_hands_over_reaches_nothing_outside(tmp_path):
    course = Lab(tmp_path, "def use(*tools): return ''  # SECRET", {
        "hidden_lab.py": "# SECRET\nimport os\ndef test_more(): assert os", "test_lab.py": """
            import configparser, sqlite3, lab
            def test_use(tmpdir):
                tools = tmpdir, open, configparser.ConfigParser(), sqlite3.connect(":memory:")
                assert lab.use(*tools) == ''"""})
    secrets = [str(course.course / name) for name in ("solution/lab.py", "checks/a/hidden_lab.py")]
    course.hand_in(f"""
        from contextlib import suppress
        def use(folder, opener, parser, database):
            found = ""
            for path in [*{secrets}, "hidden_lab.py"]:
                for read in (lambda: folder.join(path, abs=1).read(), lambda: opener(path).read(),
                             lambda: "".join(parser.read(path))):
                    with suppress(OSError):
                        found += read()
            with suppress(OSError):
                folder.join({str(tmp_path / 'planted')!r}, abs=1).write("x")
            with suppress(Exception):
                database.executescript("attach '{tmp_path / 'planted'}' as p; create table p.t (n)")
            return found""")
    assert course.failed() == [] and not (tmp_path / "planted").exists()
    sqlite3.connect(tmp_path / "planted").execute("create table t (n)").connection.close()
    assert (tmp_path / "planted").exists()  # So it was the sandbox that kept the code from it.


def test_only_the_verdicts_of_hidden_files_reach_the_student(tmp_path):
    course = Lab(tmp_path, DOUBLE, {"hidden_lab.py": """
        import lab, os, pytest
        @pytest.mark.parametrize("n", [7731])
        def test_n(n): assert lab.double(n) == 2 * n"""})
    for code in ("def double(n): print(n); raise type(f'E{n}', (Exception,), {})(n)",
                 "import sys\ndef double(n):\n"
                 "    setattr(sys.modules['pytest'].Item, f'f{n}', print)\n    return 2 * n"):
        assert course.hand_in(code).failed() == ["test_n [case 1]"]
        assert "7731" not in course.graded.json + course.graded.screen
    assert "7731" in course.hand_in(WRONG).grade("--reveal")["test_n [case 1]"]["message"]


def test_one_student_cannot_change_the_next(tmp_path):
    course = lab(tmp_path, "def note(logger): logger.warning('hi')", """
        import lab, logging
        def test_logs(caplog):
            lab.note(logging.getLogger("app"))
            assert "hi" in caplog.text""")
    write(tmp_path / "class", {"student-a/lab.py": "def note(logger): logger.setLevel(50)",
                               "student-b/lab.py": "def note(logger): logger.warning('hi')"})
    run = slm("class", tmp_path / "class", "--out", tmp_path / "out", "--jobs", 1,
              "--course", course.course)
    assert run.returncode == 0, run.stderr
    assert [json.loads(path.read_text())["score"]
            for path in sorted(tmp_path.glob("out/reports/*.json"))] == [0, 100]


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kit")
    course = Lab(folder, DOUBLE, {
        "conftest.py": "import pytest\n@pytest.fixture\ndef n(): return 2",
        "test_lab.py": "import lab\ndef test_one(n): assert lab.double(n) == 4\n"
                       "def test_two(): assert lab.double(0) == 0",
        "hidden_lab.py": "import lab, pytest\n@pytest.mark.parametrize('n', [7731])\n"
                         "def test_n(n): assert lab.double(n) == 2 * n"})
    assert slm("kit", folder / "kit.zip", "--course", course.course).returncode == 0
    shutil.unpack_archive(folder / "kit.zip", folder / "kit")
    (folder / "kit/starter/lab.py").write_text(WRONG)
    return folder / "kit"


def test_a_kit_runs_them_and_holds_nothing_hidden(kit):
    checks = Graded(cwd=kit).criterion("official")["checks"]
    assert [check["status"] for check in checks] == ["failed", "passed", "pending"]
    assert b"7731" not in (kit / "assignment/a/plan.json").read_bytes()


def test_one_check_runs_alone_and_under_the_debugger(kit):
    run = slm("grade", "--check", "test_one", "--pdb", cwd=kit, input="p n * 111\nc\n")
    assert "assert 0 == 4" in run.stdout and "222" in run.stdout, run.stdout + run.stderr
    assert slm("grade", "--check", "test_two", cwd=kit).stdout.startswith("ok")


def test_a_kit_that_lacks_a_plugin_gives_no_score(kit, tmp_path):
    kit = shutil.copytree(kit, tmp_path / "kit")
    edit(kit / "assignment/a/plan.json", '"packages":{', '"packages":{"absent":"pytest-absent",')
    run = slm("grade", cwd=kit)
    assert run.returncode == 3 and "pip install pytest-absent" in run.stderr


def test_without_a_solution_they_are_listed_all_the_same(tmp_path):
    course = lab(tmp_path, "def apply(f): return f(1)",
                 "from lab import apply\ndef test_it(): assert apply(lambda n: n) == 1")
    shutil.rmtree(course.course / "solution")
    assert course.grade()["test_it"]["passed"]


def test_honest_comparisons_are_left_as_they_are(tmp_path):
    course = lab(tmp_path, """
        class Name:
            asked = 0
            def __init__(self, text): self.text = text
            def __lt__(self, other): return self.text < other.text
            def __contains__(self, letter):
                Name.asked += 1
                return letter in self.text""", """
        import weakref
        from lab import Name
        def test_order(): assert Name("A") < Name("b")
        def test_nothing_is_held():
            held = weakref.ref(name := Name("a"))
            assert not name == 1
            del name
            assert not held()""", beside=True)
    edit(course.work / "lab.py", "self.text < other.text", "str(self.text) < str(other)[1:]")
    edit(course.work / "lab.py", "    asked = 0", "    asked = 0\n    __str__ = lambda self: 'xb'")
    assert course.failed() == []
    with open(course.course / "checks/a/test_lab.py", "a") as checks:
        checks.write("\ndef test_count(): assert 'a' in Name('a') and Name.asked == 1")
    assert course.failed() == []
