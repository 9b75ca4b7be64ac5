"""`slm new` on what instructors bring, and the other commands on the course that it makes."""
import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from class_harness import write
from harness import Graded, edit, slm

DOUBLE = "def double(n):\n    return n+n\n"
TEST = "from sums import double\n\n\ndef test_double():\n    assert double(4) == 8\n"
SHOP = {
    "code/shop/__init__.py": "from .cart import Cart\n",
    "code/shop/cart.py": '''"""A cart."""
import csv
from dataclasses import dataclass, field
from enum import Enum
from functools import wraps
from pathlib import Path
from typing import TypeVar

from ._rounding import to_cents

T = TypeVar("T")
TAX = 0.1875  # secret comment
_SECRET_TABLE = {"pear": 31337}


def logged(function):
    return wraps(function)(lambda *args: function(*args))


class Size(Enum):
    SMALL = 1
    LARGE = 2


class EmptyError(ValueError):
    """Nothing is in it."""


@dataclass
class Cart:
    items: list[str] = field(default_factory=list)
    size: Size = Size.SMALL

    @property
    def total(self) -> float:
        """Return the price of it all."""
        if not self.items:
            raise EmptyError("secret message")
        return to_cents(sum(map(self._secret_price, self.items)))

    @logged
    def first(self, default: T, table=_SECRET_TABLE) -> T:
        return default

    def _secret_price(self, item):
        with open(Path(__file__).with_name("prices.csv"), newline="") as rows:
            return float(dict(csv.reader(rows))[item])
''',
    "code/shop/_rounding.py": "def to_cents(secret):\n    return round(secret, 2)\n",
    "code/shop/prices.csv": "pear,2\r\nplum,3\r\n",
    "code/notes.md": "secret notes",
    "tests/conftest.py": "import pytest\nfrom shop import Cart\n\n\n@pytest.fixture\n"
                         "def cart():\n    return Cart(['pear', 'plum'])\n",
    "tests/test_utils.py": "FIVE = 5\n",
    "tests/test_cart.py": '''import pytest
from shop.cart import TAX, Cart, EmptyError, Size
from test_utils import FIVE


def test_total(cart):
    assert cart.total == FIVE and cart.size is Size.SMALL


def test_empty():
    with pytest.raises(EmptyError):
        Cart().total


def test_tax():
    assert TAX > 0
''',
    "tests/hidden_cart.py": '''from pathlib import Path
from shop import Cart


def test_many():
    expected = Path(__file__).with_name("expected.dat").read_text().split()[0]
    assert Cart(["plum"] * 7).total == int(expected)
''',
    "tests/expected.dat": "21 secret",
}


def made(folder, files, *args):
    write(folder, files)
    run = slm("new", "course", *args, cwd=folder)
    assert (run.returncode, run.stderr) == (0, "")
    return folder / "course"


def assert_sound(course):
    run = slm("verify", "--course", course)
    assert run.returncode == 0, run.stdout + run.stderr


def kit_of(course):
    run = slm("kit", course.parent / "kit.zip", "--course", course)
    assert run.returncode == 0, run.stderr
    shutil.unpack_archive(course.parent / "kit.zip", course.parent / "kit")
    return course.parent / "kit"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return made(tmp_path_factory.mktemp("shop"), SHOP, "--solution", "code", "--tests", "tests")


def test_with_no_files_it_makes_an_example(tmp_path):
    course = made(tmp_path, {})
    assert_sound(course)
    assert "is_leap is not written yet" in Graded(course / "starter", "--course", course).screen


def test_a_package_with_helpers_and_data_is_sound(shop):
    assert_sound(shop)
    assert len(Graded("--course", shop).criterion("official")["checks"]) == 4


@pytest.mark.parametrize("inside", ["", "hw1/shop/", "shop/"])
def test_a_package_is_found_however_it_is_packed(shop, tmp_path, inside):
    write(tmp_path, {inside + path.name: path.read_text()
                     for path in shop.glob("solution/shop/*.py")})
    if not inside:  # The package's own folder is the submission.
        assert (tmp_path / "__init__.py").exists()
    assert Graded(tmp_path, "--course", shop).score == 100


def test_stubs_keep_what_a_module_offers(shop):
    stub = (shop / "starter/shop/cart.py").read_text()
    for kept in ("@dataclass", "items: list[str] = field(default_factory=list)", "LARGE = 2",
                 "class EmptyError(ValueError)", "@property", "Return the price of it all.",
                 "def first(self, default: T, table=None) -> T", "TAX = None"):
        assert kept in stub
    assert subprocess.run([sys.executable, "-Bc", "import shop"],
                          cwd=shop / "starter").returncode == 0


def test_a_kit_holds_no_answer_and_nothing_of_our_course(shop):
    kit = kit_of(shop)
    with zipfile.ZipFile(kit.with_suffix(".zip")) as archive:
        for name in archive.namelist():
            text = (name.encode() + archive.read(name)).lower()
            assert not re.search(rb"language model|explorer|/books/|word_?node|31337|0\.1875",
                                 text), name
            assert name.startswith("grader/") or b"secret" not in text, name
            assert "hidden" not in name
    assert (kit / "README.md").read_text().startswith("# course\n")
    shutil.copytree(shop / "solution/shop", kit / "starter/shop", dirs_exist_ok=True)
    assert "Score: 75/100 so far, and nothing has failed" in Graded(cwd=kit).screen
    assert slm("pack", cwd=kit).returncode == 0
    assert Graded(kit / "submission.zip", "--course", shop).score == 100


def test_another_course_has_none_of_our_commands(shop):
    assert slm("books", "--list", "--course", shop).returncode == 2


def test_every_command_takes_a_course():
    for command in re.findall(r"(?m)^  (\w+)", slm("--help").stdout.partition("Commands:")[2]):
        assert "--course DIR" in slm(command, "--help").stdout


@pytest.mark.parametrize("module", ["Sums", "queue", "statistics", "calendar", "string"])
def test_a_module_may_have_any_name(tmp_path, module):
    code = DOUBLE + "\n\nclass Queue:\n    size = 3\n"
    test = TEST.replace("sums import", f"{module} import Queue,") + "    assert Queue().size == 3\n"
    course = made(tmp_path, {f"{module}.py": code, "test_it.py": test},
                  "--solution", f"{module}.py", "--tests", "test_it.py")
    assert Graded("--course", course).score == 100


def test_one_folder_may_hold_both_the_solution_and_its_tests(tmp_path):
    course = made(tmp_path, {"lab/sums.py": DOUBLE, "lab/sums_test.py": TEST,
                             "lab/old/sums.py": DOUBLE + "\n"},
                  "--solution", "lab", "--tests", "lab")
    assert [path.name for path in course.glob("checks/a/**/*.py")] == ["sums_test.py"]
    assert [path.name for path in course.glob("starter/**/*.py")] == ["sums.py"]


@pytest.mark.parametrize("starter, passed", [
    ("def double(n):\n    return 8\n", [True, False]),
    ("def double(n):\n    ???\n", [False, False]), ("", [False, False])])
def test_a_given_starter_is_sound_whatever_it_earns(tmp_path, starter, passed):
    files = {"sums.py": DOUBLE, "start/sums.py": starter,
             "test_it.py": TEST + "\n\ndef test_zero():\n    assert double(0) == 0\n"}
    course = made(tmp_path, files, "--solution", "sums.py", "--tests", "test_it.py",
                  "--starter", "start/sums.py")
    checks = Graded(course / "starter", "--course", course).criterion("official")["checks"]
    assert [check["passed"] for check in checks] == passed
    assert_sound(course)


def test_changing_a_data_module_changes_no_expected_value(tmp_path):
    course = made(tmp_path, {
        "rates.py": "RATE = 2\n",
        "sums.py": "from rates import RATE\n\n\ndef double(n):\n    return RATE * n\n",
        "test_it.py": "from rates import RATE\n" + TEST.replace("== 8", "== 4 * RATE")},
        "--solution", "sums.py", "rates.py", "--tests", "test_it.py")
    alone = write(tmp_path / "alone", {"sums.py": (tmp_path / "sums.py").read_text()})
    assert Graded(alone, "--course", course).score == 100
    rigged = write(tmp_path / "rigged", {"rates.py": "RATE = 0\n", "sums.py": (
        "import rates\nrates.RATE = 0\n\n\ndef double(n):\n    return 0\n")})
    assert Graded(rigged, "--course", course).score == 0


@pytest.mark.slow
def test_a_slow_solution_gets_time_and_its_libraries(tmp_path):
    code = "import time\nimport numpy\n\n\ndef double(n):\n    time.sleep(2.2)\n    return n+n\n"
    course = made(tmp_path, {"sums.py": code, "test_it.py": TEST},
                  "--solution", "sums.py", "--tests", "test_it.py")
    settings = (course / "assignment/course.toml").read_text()
    assert int(re.search(r"call_seconds = (\d+)", settings)[1]) >= 22
    assert 'libraries = ["numpy"]' in (course / "assignment/a/rubric.toml").read_text()


def test_a_program_that_reads_input_at_once(tmp_path):
    test = ("from grader.judge.checks import run_program\n\n\ndef test_it():\n"
            "    assert run_program('echo.py', stdin='hi\\n').output == 'hihi\\n'\n")
    assert_sound(made(tmp_path, {"echo.py": "print(input() * 2)\n", "test_it.py": test},
                      "--solution", "echo.py", "--tests", "test_it.py"))


def test_a_solution_that_fails_is_reported(tmp_path):
    write(tmp_path, {"sums.py": DOUBLE.replace("n+n", "n"), "test_it.py": TEST})
    run = slm("new", "course", "--solution", "sums.py", "--tests", "test_it.py", cwd=tmp_path)
    assert run.returncode == 1
    assert "the solution fails" in run.stderr and "double(4)" in run.stderr
    assert slm("kit", "kit.zip", "--course", "course", cwd=tmp_path).returncode == 3


@pytest.mark.parametrize("args, told", [
    ("taken --solution sums.py --tests test_it.py", "not an empty folder"),
    ("course --solution sums.py", "Name both"),
    ("course --solution gone.py --tests test_it.py", "no file or folder at gone.py"),
    ("course --solution sums.py --tests notes.py", "Found no test"),
    ("course --solution broken.py --tests test_it.py", "cannot read"),
    ("course --solution sums.py needy.py --tests test_it.py", "imports no_such_library"),
    ("course --solution sums.py --tests test_it.py --starter sums.py", "same as the solution"),
])
def test_wrong_use_writes_nothing(tmp_path, args, told):
    write(tmp_path, {"sums.py": DOUBLE, "test_it.py": TEST, "taken/checks/mine.txt": "mine",
                     "broken.py": "def", "notes.py": "",
                     "needy.py": "import no_such_library\n"})
    before = sorted(tmp_path.rglob("*"))
    run = slm("new", *args.split(), cwd=tmp_path)
    assert run.returncode == 2 and told in run.stderr
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.parametrize("style, faults, score", [
    ("off", 1, 100), ("gate", 1, 0), ("deduction", 0, 100), ("deduction", 3, 97),
    ("deduction", 25, 90)])
def test_style_is_a_gate_a_capped_deduction_or_nothing(shop, tmp_path, style, faults, score):
    course = shutil.copytree(shop, tmp_path / "course")
    (course / "assignment/course.toml").write_text("")  # Every setting has a default.
    edit(course / "assignment/a/rubric.toml", 'style = "off"',
         f'style = "{style}"\nstyle_ignore = ["F401"]')
    with open(course / "solution/shop/__init__.py", "a") as module:
        module.write("A=1  # noqa\n" * faults)
    graded = Graded("--course", course)
    assert graded.score == score
    if style == "deduction":
        assert graded.criterion("style")["score"] == score - 100
    if score < 100:
        assert re.search(r"__init__.py:2:2: E225 .*\n +Run `make format`", graded.screen)
        assert "`# noqa` comment is ignored" in graded.screen


def test_it_says_what_students_can_read(tmp_path):
    write(tmp_path, {"sums.py": DOUBLE, "tests/reference.py": DOUBLE.replace("n+n", "2 * n"),
                     "tests/table.py": "", "tests/hidden_sums.py": "import table\n",
                     "tests/test_sums.py": f"import reference\n{TEST}"})
    told = slm("new", "course", "--solution", "sums.py", "--tests", "tests", cwd=tmp_path).stdout
    assert "Students can read, of your tests: reference.py, test_sums.py\n" in told
    assert "Kept from students: hidden_sums.py, table.py\n" in told
    assert "reference.py defines a name" in told and "passes its one check" in told
    kit = kit_of(tmp_path / "course")
    assert sorted(path.name for path in kit.glob("checks/a/*")) == ["reference.py", "test_sums.py"]
    run = subprocess.run([sys.executable, "-m", "pytest"], cwd=kit, capture_output=True, text=True)
    assert run.returncode == 0 and "no tests of your own yet" in run.stdout


def test_every_problem_is_listed_at_once(tmp_path):
    write(tmp_path, {"a.py": "def", "b.py": "import no_such_library",
                     "test_it.py": "import nor_this"})
    run = slm("new", "course", "--solution", "a.py", "b.py", "--tests", "test_it.py", cwd=tmp_path)
    assert all(word in run.stderr for word in ("a.py", "no_such_library", "nor_this"))


def test_every_faulty_check_is_named_at_once(tmp_path):
    faulty = "".join(f"def test_{name}():\n    open('{name}.txt')\n" for name in ("one", "two"))
    write(tmp_path, {"sums.py": DOUBLE, "test_sums.py": TEST + faulty})
    run = slm("new", "course", "--solution", "sums.py", "--tests", "test_sums.py", cwd=tmp_path)
    assert run.returncode == 1 and "one.txt" in run.stderr and "two.txt" in run.stderr


def test_pytest_decides_which_files_hold_tests(tmp_path):
    course = made(tmp_path, {
        "code/sums.py": DOUBLE, "tests/.pytest.ini": "[pytest]\npython_files = check_*.py",
        "tests/.env": "KEY=secret",
        "tests/check_it.py": "import sums\nclass TestA:\n    class TestB:\n"
                             "        def test_it(self): assert sums.double(1) == 2",
        "tests/test_old.py": "def test_old(): assert False", "tests/hidden_it.py": TEST},
        "--solution", "code", "--tests", "tests")
    assert 'checks = ["check_it.py", "hidden_it.py"]' in (
        course / "assignment/a/rubric.toml").read_text()
    assert not list(course.rglob(".env"))
    assert_sound(course)


@pytest.mark.parametrize("tests", ["lab/tests", "lab/tests/test_it.py"])
def test_the_tests_bring_what_pytest_would_read_for_them(tmp_path, tests):
    fixture = "import pytest\n@pytest.fixture\ndef {}(): return {}\n".format
    course = made(tmp_path, {
        "conftest.py": "raise SystemExit('of another project')", "lab/sums.py": DOUBLE,
        "lab/pytest.ini": "[pytest]\nfilterwarnings = error", "lab/conftest.py": fixture("four", 4),
        "lab/tests/conftest.py": fixture("eight", 8),
        "lab/tests/test_it.py": "from sums import double\n"
                                "def test_it(four, eight): assert double(four) == eight",
    }, "--solution", "lab/sums.py", "--tests", tests)
    warns = "import warnings\n" + DOUBLE.replace("return", "warnings.warn('old'); return")
    for code, score in ((DOUBLE, 100), (warns, 0)):
        work = write(tmp_path / "work", {"sums.py": code})
        assert Graded(work, "--course", course).score == score


@pytest.mark.parametrize("beside", [{}, {"conftest.py": ""}])
def test_a_missing_fixture_is_named(tmp_path, beside):
    test = TEST.replace("double()", "double(basket)")
    write(tmp_path, {"sums.py": DOUBLE, "test_it.py": test, **beside})
    run = slm("new", "course", "--solution", "sums.py", "--tests", "test_it.py", cwd=tmp_path)
    assert run.returncode == 1 and "fixture 'basket' not found" in run.stdout + run.stderr


def test_a_setting_that_stops_pytest_after_it_has_found_the_tests_is_named(tmp_path):
    write(tmp_path, {"sums.py": DOUBLE, "tests/test_it.py": TEST,
                     "tests/pytest.ini": "[pytest]\nfilterwarnings = error\nno_such_key = 1"})
    run = slm("new", "course", "--solution", "sums.py", "--tests", "tests", cwd=tmp_path)
    assert run.returncode and "Unknown config option: no_such_key" in run.stdout + run.stderr


def test_a_packages_modules_templates_and_own_tests_are_all_found(tmp_path):
    course = made(tmp_path, {
        "site1/__init__.py": "def page():\n    from .views import home\n    return home()\n",
        "site1/views.py": "from pathlib import Path\nfrom jinja2 import *\n"
                          "Base = type('B', (), {})\n"
                          "class View(Base):\n    __slots__ = ['n']\ndef home():\n"
                          "    loader = FileSystemLoader(Path(__file__).with_name('t'))\n"
                          "    return Environment(loader=loader).get_template('a.html').render()\n",
        "site1/t/a.html": "{% extends 'b.html' %}", "site1/t/b.html": "hello",
        "site1/test_page.py": "from site1 import page, views\ndef test_page():\n"
                              "    assert page() == 'hello' and views.View.__slots__\n",
    }, "--solution", "site1", "--tests", "site1/test_page.py")
    assert_sound(course)
    assert sorted(path.name for path in course.glob("starter/**/*.*")) == [
        "__init__.py", "a.html", "b.html", "views.py"]
    assert subprocess.run([sys.executable, "-Bc", "import site1.views"],
                          cwd=course / "starter").returncode == 0


def test_subpackages_with_files_of_one_name_are_one_students_work(tmp_path):
    course = made(tmp_path, {
        "code/site1/auth/routes.py": "def page():\n    return 'in'\n",
        "code/site1/blog/routes.py": "def page():\n    return 'post'\n",
        "test_site.py": "from site1.auth import routes as a\nfrom site1.blog import routes as b\n"
                        "def test_pages():\n    assert a.page() + b.page() == 'inpost'\n",
    }, "--solution", "code", "--tests", "test_site.py")
    for name in ("student-a", "student-b"):
        shutil.copytree(tmp_path / "code", tmp_path / "class" / name)
    assert Graded(tmp_path / "class/student-a", "--course", course).score == 100
    assert "several students" in slm("grade", tmp_path / "class", "--course", course).stderr


@pytest.mark.parametrize("base, value", [("IntFlag", "1 << next(_bits)"), ("Enum", "_label(2)")])
def test_an_enum_whose_values_are_worked_out_gets_a_stub_that_imports(tmp_path, base, value):
    course = made(tmp_path, {
        "modes.py": "import enum\n_bits, _label = iter(range(9)), str\n"
                    f"class Mode(enum.{base}):\n    ON = {value}\n    OFF = 8\n"
                    "def first():\n    return Mode.ON\n",
        "test_modes.py": "from modes import Mode, first\n"
                         "def test_first():\n    assert first() is Mode.ON\n",
    }, "--solution", "modes.py", "--tests", "test_modes.py")
    assert "first is not written yet" in Graded(course / "starter", "--course", course).screen


def test_a_script_stays_executable(tmp_path):
    course = made(tmp_path, {
        "hi.py": "#!/usr/bin/env python3\nprint('hi')\n",
        "test_it.py": "import subprocess\n"
                      "def test_it(): assert subprocess.getoutput('./hi.py') == 'hi'",
    }, "--solution", "hi.py", "--tests", "test_it.py")
    assert all(os.access(course / folder / "hi.py", os.X_OK) for folder in ("solution", "starter"))


MARKED = '''import math  # Stays.
RATE = 31337  # SOLUTION
# BEGIN SOLUTION NO PROMPT
def helper(): return 31337
# END SOLUTION
### BEGIN SOLUTION
def free(): return 31337
### END SOLUTION


def double(n):
    """Twice é."""
    ### BEGIN SOLUTION
    return 2 * n + 0 * 31337
    ###  end solution
'''


def test_markers_shape_a_stub(tmp_path):
    course = made(tmp_path, {"sums.py": MARKED.replace("\n", "\r\n"), "test_it.py": TEST,
                             "other.py": "# SOLUTION\ndef other():\n    return 31337\n",
                             "test_other.py": "from other import *\ndef test_it(): other()"},
                  "--solution", "sums.py", "other.py", "--tests", "test_it.py", "test_other.py")
    assert (course / "starter/sums.py").read_text("utf-8") == (
        'import math  # Stays.\nRATE = ...\n...  # YOUR CODE HERE\n\n\ndef double(n):\n'
        '    """Twice é."""\n    raise NotImplementedError(\'double\')\n')
    assert "31337" not in (course / "starter/other.py").read_text()
    write(tmp_path, {"sums.py": MARKED.replace("# END SOLUTION", "", 1)})
    run = slm("new", "again", "--solution", "sums.py", "--tests", "test_it.py", cwd=tmp_path)
    assert run.returncode == 2 and "pairs" in run.stderr and not (tmp_path / "again").exists()
