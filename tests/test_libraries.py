"""What students' code may import, which never depends on what is installed."""
import ast
import json
import re
import shutil
import sys
import zipfile
from importlib.metadata import packages_distributions

import msgspec
import pytest

from grader.course.migrate import package_name
from harness import ROOT, Graded, append, copy_project, copy_solution, edit, points, slm

# Installed and not loaded, loaded in every sandbox, and not installed.
UNLISTED = ["tqdm", "flake8", "no_such_library"]
WAYS = '''
import importlib.util
import pkgutil

WAYS = [lambda name: exec(f"import {name}"), lambda name: exec(f"from {name}.x import y", {}),
        __import__, importlib.__import__, importlib.import_module, pkgutil.resolve_name,
        lambda name: __import__(name, globals(), locals(), [], 0),
        lambda name: importlib.import_module(".", name)]
for name in ("tqdm", "flake8", "numpy", "grader", "no_such_library"):
    assert importlib.util.find_spec(name) is None
    for way in WAYS:
        try:
            way(name)
        except ModuleNotFoundError as error:
            assert error.name == name
        else:
            raise AssertionError(name)
'''


@pytest.fixture
def course(tmp_path):
    return copy_project(tmp_path / "course")


def prepend(path, text):
    path.write_text(text + path.read_text("utf-8"), "utf-8")


def needs_of(archive):
    with zipfile.ZipFile(archive) as opened:
        project = msgspec.toml.decode(opened.read("pyproject.toml"))["project"]
    return set(map(package_name, project["dependencies"]))


@pytest.mark.parametrize("library", [*UNLISTED, "pytest"])
def test_an_unlisted_library_fails_the_gate_and_is_named(work, library):
    append(work / "small_language_model.py", f"TOOL = __import__({library!r})")
    graded = Graded(work, "--part", "b")
    assert graded.score == 0
    assert (f"No module named {library!r}. Here you may import only Python's standard library "
            "and your own files.") in graded.failures("compile", "b")[0]["message"]


def test_every_way_to_import_finds_it_missing_in_the_code_and_in_its_tests(work):
    (work / "ways.py").write_text(WAYS)
    append(work / "word_node.py", "__import__('ways')")
    assert Graded(work).score == points()


def test_the_kit_names_an_import_that_no_public_check_reaches(work, tmp_path):
    append(work / "small_language_model.py", "def show(x):\n    import tqdm\n    tqdm.tqdm(x)")
    assert slm("kit", tmp_path / "kit.zip").returncode == 0
    shutil.unpack_archive(tmp_path / "kit.zip", tmp_path / "kit")
    here, staff = (Graded(work, "--part", "b", cwd=cwd) for cwd in (tmp_path / "kit", ROOT))
    assert here.report["notes"] == staff.report["notes"]
    assert "small_language_model.py imports tqdm" in here.screen


def test_tests_may_use_pytest_and_hypothesis_and_no_other(work):
    append(work / "test_word_node.py", "\n\n\n".join(
        f"def test_{name}():\n    assert WordNode('a').get_token() == 'a'\n    {line}"
        for name, line in [("allowed", "import hypothesis\n    assert hypothesis.given"),
                           ("inside", "import pluggy\n    assert pluggy"),
                           ("skips", "pytest.importorskip('tqdm')")]))
    failures = Graded(work, "--part", "a").failures("self_tests")
    assert re.findall("allowed|inside|skips", str([each["name"] for each in failures])) == [
        "inside", "skips"]
    assert "No module named 'pluggy'" in failures[0]["message"]


def test_a_helper_may_have_the_name_of_a_library_that_is_loaded(work):
    for name in ("pycodestyle", "iniconfig"):
        (work / f"{name}.py").write_text("MINE = 1\n")
        append(work / "word_node.py", f"assert __import__({name!r}).MINE")
    graded = Graded(work)
    assert (graded.score, graded.report["notes"]) == (points(), [])


def test_a_notebook_is_told_which_library_its_function_needed(tmp_path):
    code = (ROOT / "solution/counting_model.py").read_text("utf-8")
    cells = ["from tqdm import tqdm as bar\nimport pandas", code,
             "def top_words(words, n=10):\n    return Counter(bar(words)).most_common(n)"]
    (tmp_path / "counting_model.ipynb").write_text(json.dumps(
        {"cells": [{"cell_type": "code", "source": cell} for cell in cells]}))
    graded = Graded(tmp_path, "--part", "c")
    assert 0 < graded.score < points("c") and "pandas" not in graded.screen
    assert "counting_model.ipynb imports tqdm" in graded.screen


@pytest.mark.parametrize("file, score", [("b/rubric.toml", points("b")),
                                         ("course.toml", points())])
def test_a_listed_library_works_with_its_dependencies_where_it_is_listed(course, work, file, score):
    edit(course / "assignment/course.toml", "libraries = []\n", "")
    prepend(course / "assignment" / file, 'libraries = ["jinja2"]\n')
    append(work / "word_node.py", "assert __import__('jinja2').Template('{{ 1 | e }}').render()\n"
           "assert __import__('markupsafe')\n"
           "assert not __import__('importlib.util').util.find_spec('tqdm')")
    assert Graded(work, cwd=course).score == score


@pytest.mark.parametrize("command", [["grade"], ["verify"], ["kit", "out.zip"],
                                     ["gradescope", "out.zip"], ["class", "work", "--out", "out"]])
def test_a_listed_library_that_is_missing_is_the_graders_fault(course, command):
    prepend(course / "assignment/b/rubric.toml",
            'libraries = ["no_such_library"]\npackages = ["no-such-package>=2"]\n')
    copy_solution(course / "work/student-a")
    run = slm(*command, cwd=course)
    assert run.returncode == 3 and "Score" not in run.stdout
    assert "no_such_library" in run.stderr and "pip install 'no-such-package>=2'" in run.stderr
    assert not list(course.glob("out*"))


@pytest.mark.slow
def test_rubrics_of_the_first_release_grade_the_same(course, tmp_path):
    edit(course / "assignment/course.toml", "libraries = []\n", "")
    for part_id, extra in (("c", "notebook"), ("f", "neural")):
        rubric = course / "assignment" / part_id / "rubric.toml"
        rubric.write_text(re.sub(r"(?m)^(libraries|packages) = .*\n", "", rubric.read_text()))
        prepend(rubric, f'extras = ["{extra}"]\n')
    append(course / "solution/text_corpus.py", "assert __import__('matplotlib')")
    append(course / "solution/counting_model.py", "assert __import__('numpy')")
    assert Graded("--part", "c", "--part", "f", cwd=course).score == points("cf")


def test_an_extra_that_an_instructor_added_becomes_its_modules(course, work):
    edit(course / "pyproject.toml", "cluster = [", 'mine = ["PyYAML>=6"]\ncluster = [')
    prepend(course / "assignment/b/rubric.toml", 'extras = ["mine"]\n')
    append(work / "small_language_model.py", "assert __import__('yaml')")
    assert Graded(work, "--part", "b", cwd=course).score == points("b")
    assert slm("kit", "kit.zip", cwd=course).returncode == 0
    assert "pyyaml" in needs_of(course / "kit.zip")


@pytest.mark.slow
def test_a_kit_installs_only_what_students_and_its_parts_need(tmp_path):
    for part_id in "af":
        assert slm("kit", tmp_path / f"{part_id}.zip", "--part", part_id).returncode == 0
    first, last = needs_of(tmp_path / "a.zip"), needs_of(tmp_path / "f.zip")
    assert last - first == {"matplotlib", "numpy"} and "tzdata" not in last
    shutil.unpack_archive(tmp_path / "a.zip", tmp_path / "kit")
    assert undeclared((tmp_path / "kit").glob("grader/**/*.py"), first) == set()


def undeclared(paths, declared):
    names = set()
    for node in (node for path in paths for node in ast.walk(ast.parse(path.read_bytes()))):
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            names.add(node.module)
    folders = ("solution", "starter", "tests", "grader/authoring/new/example")
    ours = {"grader", "benchmarks"} | {path.stem for folder in folders
                                       for path in (ROOT / folder).rglob("*.py")}
    providers = packages_distributions()
    return {top for top in {name.partition(".")[0] for name in names}
            if top not in sys.stdlib_module_names | ours
            and not declared & set(map(package_name, providers.get(top, [top])))}


def test_every_import_is_declared_with_a_lower_bound_and_pinned():
    project = msgspec.toml.decode((ROOT / "pyproject.toml").read_bytes())["project"]
    needs = project["dependencies"] + project["optional-dependencies"]["cluster"]
    assert [need for need in needs if ">=" not in need] == []
    declared = set(map(package_name, needs))
    code = [path for folder in ("grader", "solution", "starter")
            for path in (ROOT / folder).rglob("*.py")]
    assert undeclared(code, declared) == set()
    declared.update(map(package_name, project["optional-dependencies"]["dev"]))
    assert undeclared(ROOT.glob("tests/*.py"), declared) == set()
    assert declared <= set(map(package_name, (ROOT / "constraints.txt").read_text().splitlines()))
