"""`slm format` mends what it safely can, and never lowers a score."""
import ast
import codecs
import os
import re
import shutil
import subprocess
import sys
from collections import Counter

import pytest

from grader.course import find_course
from grader.authoring.verify.mistakes import read_mistakes
from grader.files import write_tree
from grader.read.reader import read_submission
from harness import ROOT, SOLUTION, Graded, append, edit, points, slm

LONG = "word " * 24


def formatted(folder, files):
    write_tree(folder, {name: text.encode() for name, text in files.items()})
    run = slm("format", folder)
    assert run.returncode == 0, run.stderr
    return {name: (folder / name).read_bytes().decode() for name in files}


def faults_in(folder):
    run = subprocess.run([sys.executable, "-m", "flake8", "--isolated", "--disable-noqa", "-j1",
                          "--max-line-length=100", "--format=%(path)s %(code)s", "."], cwd=folder,
                         capture_output=True, text=True)
    return Counter(run.stdout.splitlines())


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def program(source):
    """Return the syntax tree, without imports and docstrings."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(getattr(node, "body", None), list):
            node.body = [each for each in node.body if not (
                isinstance(each, (ast.Import, ast.ImportFrom))
                or isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant))]
    return ast.dump(tree)


@pytest.mark.slow
def test_no_submission_that_we_hold_gains_a_fault_or_becomes_another_program(tmp_path):
    course = find_course()
    reference = read_submission(SOLUTION, course)
    for folder in (SOLUTION, ROOT / "starter", *ROOT.glob("tests/*_style*")):
        shutil.copytree(folder, tmp_path / folder.name)
    for part_id in course.rubrics:
        for number, mistake in enumerate(read_mistakes(course, part_id)):
            write_tree(tmp_path / f"{part_id}{number}", {
                name: content for name, content in mistake.planted_in(reference).files.items()
                if content != reference.files.get(name)})
    before = contents(tmp_path)
    assert len(before) > 200 and slm("format", tmp_path).returncode == 0
    changed = {path: content for path, content in contents(tmp_path).items()
               if content != before[path]}
    for folder, versions in (("old", before), ("new", changed)):
        write_tree(tmp_path / folder, {f"{number}.py": versions[path]
                                       for number, path in enumerate(changed)})
    old, new = faults_in(tmp_path / "old"), faults_in(tmp_path / "new")
    assert new < old and len({fault.split()[0] for fault in old - new}) == len(changed)
    assert all(program(changed[path]) == program(before[path]) for path in changed)


@pytest.mark.slow
def test_the_reference_with_its_layout_spoilt_earns_everything_again(tmp_path):
    work = shutil.copytree(SOLUTION, tmp_path / "work")
    for path in work.glob("*.py"):
        text = re.sub(r"(?m)^( *\w+) = ", r"\1=", path.read_text("utf-8"))
        path.write_text(text.replace("\n\n\n", "\n") + "import glob, this_is_unused  \n\n", "utf-8")
    assert slm("format", work).returncode == 0
    graded = Graded(work, *(f"--part={part_id}" for part_id in "abcdef"))
    assert graded.score == graded.report["max_score"] - 10  # The analysis is marked by hand.


@pytest.mark.parametrize("before, after", [
    ("def f(x,i):\n\treturn x[i + 1 : i + 2]", "def f(x, i):\n    return x[i + 1:i + 2]\n"),
    ("import os, re\nimport re\nA = re.I\n", "import re\nA = re.I\n"),
    ("def f():\n    import os\n", "def f():\n    pass\n"),
    ("A=1  # noqa\n# fmt: off\nif A: A = 2\n", "A = 1  # noqa\n# fmt: off\nif A:\n    A = 2\n"),
    ("A = not 1 in [f'a', '\\d']\n", "A = 1 not in ['a', r'\\d']\n"),
    (f"A = 1  # {LONG}end\n", f"# {LONG[:94]}\n# {LONG[95:]}end\nA = 1\n"),
    (f'"""{LONG}end"""\n', f'"""{LONG[:94]}\n{LONG[95:]}end"""\n'),
    ("class A:\n    ...\n\n\nif A: B = 1\n", "class A:\n    ...\n\n\nif A:\n    B = 1\n"),
    ("\ufeffA=1\r\nB = 2\r\n", "\ufeffA = 1\r\nB = 2\r\n"),
    ('A="""a  \n\tb"""\n', 'A = """a  \n\tb"""\n'),
    (f"A='{LONG}'\nB=1\n", f"A = (\n    '{LONG[:90]}'\n    '{LONG[90:]}'\n)\nB = 1\n"),
    (f"A='{'w' * 100}'\nB=1\n", f"A = '{'w' * 100}'\nB = 1\n"),
    ("A=1\nB = A == None\n", "A = 1\nB = A == None\n"),
])
def test_what_is_safe_is_mended_and_no_more(tmp_path, before, after):
    once = formatted(tmp_path, {"helper.py": before})
    assert once["helper.py"] == after
    assert formatted(tmp_path, once) == once


@pytest.mark.parametrize("files", [
    {"tokenizer.py": "from tools import Tokenizer\n", "tools.py": "class Tokenizer:\n    pass\n"},
    {"a.py": "from os import sep\n", "b.py": "from a import sep\nprint(sep)\n"},
    {"a.py": "from os import sep\n", "b.py": "import a as c\nprint(c.sep)\n"},
    {"a.py": "from os import sep\n", "b.py": "from a import *\nprint(sep)\n"},
    {"a.py": "import random\n", "b.py": "from unittest import mock\nmock.patch('a.random.seed')\n"},
    {"a.py": "import b\n", "b.py": "import random\nrandom.seed(1)\n"},
    {"a.py": "import xml.dom\n", "b.py": "import xml\nprint(xml.dom)\n"},
    {"a.py": "try:\n    import tqdm\n    A = 1\nexcept ImportError:\n    A = 2\n"},
    {"a.py": "import math\nA = eval('math.pi')\n"},
    {"test_a.py": "from b import test_b\n", "b.py": "def test_b():\n    pass\n"},
    {"test_a.py": "from b import c\n", "b.py": "import pytest\nc = pytest.fixture(print)\n"},
    {"tools/__init__.py": "from os import sep\n"},
    {"a.py": "import b\n", "b.py": "import c\n", "c.py": "print(1)\n"},
    {"p/a.py": "from . import b\nfrom .b import B\n", "p/b.py": "B = print(1)\n"},
    {"a.py": "try:\n    import tqdm\nexcept Exception:\n    print(1)\n"},
    {"a.py": "class A:\n    import os\n\n\nprint(A.os)\n"},
    {"a.py": "from b import B, up\nup()\nfrom b import B\nprint(B)\n"},
    {"a.py": "from math import e\nfrom b import *\nfrom math import e\nprint(e)\n"},
])
def test_an_import_that_something_may_depend_on_stays(tmp_path, files):
    assert formatted(tmp_path, files) == files


def test_an_unused_import_of_the_students_own_class_goes(work):
    edit(work / "test_tokenizer.py", "from tokenizer",
         "from word_node import WordNode\nfrom tokenizer")
    assert "test_tokenizer.py" in slm("format", work).stdout
    assert (work / "test_tokenizer.py").read_text() == (SOLUTION / "test_tokenizer.py").read_text()


def test_copies_stay_equal_and_notebooks_and_linked_files_stay_as_they_are(work, tmp_path):
    edit(work / "word_node.py", "self._token = token", "self._token=token")
    (work / "word_node (1).py").write_bytes(codecs.BOM_UTF8 + (work / "word_node.py").read_bytes())
    notebook = shutil.copy(ROOT / "starter/counting_model.ipynb", work)
    (tmp_path / "outside.py").write_text("A=1")
    (work / "linked.py").symlink_to(tmp_path / "outside.py")
    assert "left alone" in slm("format", work / "word_node.py").stdout
    assert slm("format", work).returncode == 0
    assert Graded(work).score == points() and (tmp_path / "outside.py").read_text() == "A=1"
    assert open(notebook, "rb").read() == (ROOT / "starter/counting_model.ipynb").read_bytes()


def test_a_syntax_error_is_named_and_the_other_files_are_mended(work):
    (work / "broken.py").write_text("A = 1\ndef f(:\n")
    append(work / "word_node.py", "A=1\nb = undefined")
    run = slm("format", work)
    assert run.returncode == 2 and "broken.py:2: SyntaxError" in run.stderr
    assert "A = 1" in (work / "word_node.py").read_text() and "F821" in run.stdout


def test_a_failure_of_ruff_is_not_called_a_syntax_error(work):
    append(work / "word_node.py", "A=1")
    before = contents(work)
    run = slm("format", work, env=os.environ | {"RUFF_OUTPUT_FORMAT": "no-such-format"})
    assert run.returncode == 3 and "ruff failed" in run.stderr and "no-such-format" in run.stderr
    assert "syntax" not in run.stderr.lower() and contents(work) == before
