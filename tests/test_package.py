"""The installed package, away from the checkout, and which course it uses."""
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import urllib.request
import venv
import zipfile

import pytest

from class_harness import write
from harness import ROOT, append, copy_project, copy_solution, edit, full_marks, points
from leaks import leaks_of
from test_confinement import WITHOUT_LANDLOCK
from test_new import SHOP

pytestmark = [pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux"),
              pytest.mark.xdist_group("package"), pytest.mark.slow]

PRYING = '''
for path in open("paths.txt").read().splitlines():
    try:
        open(path).close()
    except PermissionError:
        continue
    raise RuntimeError(path)
'''


class Environment:
    """A new virtual environment, with no pip."""

    def __init__(self, folder):
        venv.create(folder, symlinks=True)
        self.python, self.slm = folder / "bin/python", folder / "bin/slm"
        self.site = next(folder.glob("lib/python*/site-packages"))

    def install(self, requirement):
        """Install it alone. The libraries are borrowed from the tests' own environment."""
        (self.site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
        subprocess.run([self.python, "-m", "pip", "install", "--quiet", "--no-deps",
                        "--no-build-isolation", "--ignore-installed", requirement], check=True)
        return self

    def run(self, *args, cwd, **variables):
        return subprocess.run([self.slm, *args], cwd=cwd, capture_output=True, text=True,
                              env=os.environ | variables)


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    folder = copy_project(tmp_path_factory.mktemp("checkout"))
    shutil.copytree(ROOT / "tests/right_styles", folder / "tests/right_styles")
    return folder


@pytest.fixture(scope="module")
def wheel(checkout, tmp_path_factory):
    dist = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", "--outdir", dist, checkout],
                   check=True)
    return next(dist.glob("*.whl"))


@pytest.fixture(scope="module")
def installed(wheel, tmp_path_factory):
    return Environment(tmp_path_factory.mktemp("venv")).install(wheel)


@pytest.fixture
def edited(tmp_path):
    """An instructor's copy, in which part b is worth 70 and has a check of its own."""
    folder = copy_project(tmp_path / "course")
    change_part_b(folder, "")
    return folder


@pytest.fixture
def clone(installed, tmp_path):
    """A student's repository: a whole kit, whose rigged check leaves a file if it is ever run."""
    folder = tmp_path / "class/student-a"
    assert installed.run("kit", "kit.zip", cwd=tmp_path).returncode == 0
    shutil.unpack_archive(tmp_path / "kit.zip", folder)
    trace = f"open({str(tmp_path / 'trace')!r}, 'w').close()"
    change_part_b(folder, trace)
    for library in ("click", "pytest", "pip", "multiprocessing", "threading"):
        (folder / f"{library}.py").write_text(trace)
    copy_solution(folder / "starter")
    yield folder
    assert not (tmp_path / "trace").exists()


def change_part_b(root, code):
    rubric = root / "assignment/b/rubric.toml"
    edit(rubric, f"points = {points('b'):g}", "points = 70")
    rubric.write_text(re.sub(r"(?ms)^checks = \[.*?\]", 'checks = ["public_new.py"]',
                             rubric.read_text()))
    (root / "grader/official/b/public_new.py").write_text(
        f'from grader.judge.checks import check\n{code}\n@check(hint="None.")\n'
        'def test_new():\n    """A new check."""\n')


def score(run):
    assert run.returncode == 0, run.stderr
    return run.stdout.splitlines()[0].removeprefix("Score: ")


def test_the_wheel_holds_the_course_and_no_solution(wheel):
    with zipfile.ZipFile(wheel) as archive:
        assert {"slm_course/assignment/a/handout.md", "slm_course/starter/tokenizer.py",
                "grader/official/b/hidden_model.py"} <= set(archive.namelist())
        assert leaks_of(archive) == []


def test_the_search_for_leaks_finds_a_solution(work):
    with zipfile.ZipFile(shutil.make_archive(work, "zip", work)) as archive:
        assert "tokenizer.py" in leaks_of(archive)


def test_it_grades_and_students_code_cannot_read_its_checks(installed, work):
    checks = [*installed.site.glob("grader/official/**/hidden*")]
    assert any(path.suffix == ".pyc" for path in checks)
    (work / "paths.txt").write_text("\n".join(map(str, checks)))
    append(work / "word_node.py", PRYING)
    run = installed.run("grade", "work", cwd=work.parent)
    assert (score(run), run.stderr) == (full_marks(), "") and "unconfined" not in run.stdout


def test_an_install_from_a_git_url_grades(checkout, work, tmp_path):
    git = ["git", "-C", checkout, "-c", "user.name=staff", "-c", "user.email=staff@example.com"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "The course"]):
        subprocess.run([*git, *command], check=True)
    environment = Environment(tmp_path / "venv").install(f"git+{checkout.as_uri()}")
    assert score(environment.run("grade", ".", cwd=work)) == full_marks()
    assert not [*environment.site.rglob("mistakes.toml"), *environment.site.rglob("solution")]


def test_it_packs_the_bundle_that_the_checkout_packs(installed, checkout, tmp_path):
    assert installed.run("gradescope", "installed.zip", cwd=tmp_path).returncode == 0
    subprocess.run([sys.executable, "-m", "grader", "gradescope", tmp_path / "checkout.zip"],
                   cwd=checkout, check=True)
    with zipfile.ZipFile(tmp_path / "installed.zip") as ours, \
            zipfile.ZipFile(tmp_path / "checkout.zip") as theirs:
        assert ours.namelist() == theirs.namelist()
        for name in ours.namelist():  # The wheel has no solution to try the checks on.
            assert ours.read(name) == theirs.read(name).replace(b'"is_proven":true',
                                                                b'"is_proven":false'), name


def test_another_course_is_made_verified_packed_and_graded(installed, tmp_path):
    write(tmp_path, SHOP)
    write(tmp_path / "class", {f"student-{letter}/{name}": text for name, text in SHOP.items()
                               for letter in "ab" if name.endswith(".py") and "shop" in name})
    for command in ("new lab --solution code --tests tests", "verify --course lab",
                    "kit kit.zip --course lab", "gradescope bundle.zip --course lab",
                    "class class --out results --course lab"):
        run = installed.run(*command.split(), cwd=tmp_path)
        assert (run.returncode, run.stderr) == (0, ""), run.stdout
        assert "language" not in run.stdout
    assert score(installed.run("grade", "code", "--course", "lab", cwd=tmp_path)) == "100/100"
    assert (tmp_path / "results/gradebook.csv").read_text("utf-8").count(",100,graded") == 2

    shutil.unpack_archive(tmp_path / "kit.zip", tmp_path / "kit")
    run = subprocess.run([sys.executable, "bootstrap.py", "grade", "../code"], cwd=tmp_path / "kit",
                         capture_output=True, text=True)
    assert score(run).startswith("75/100 so far")

    autograder = tmp_path / "autograder"
    shutil.unpack_archive(tmp_path / "bundle.zip", autograder / "source")
    shutil.copytree(tmp_path / "code", autograder / "submission")
    for script in ("setup.sh", "run_autograder"):
        subprocess.run(["bash", autograder / "source" / script], check=True, env=os.environ | {
            "AUTOGRADER_DIR": str(autograder), "PYTHON": sys.executable})
    assert json.loads((autograder / "results/results.json").read_text())["score"] == 100


def test_it_explores(installed, work):
    with subprocess.Popen([installed.slm, "explore", "."], cwd=work, stdout=subprocess.PIPE,
                          text=True) as explorer:
        try:
            with urllib.request.urlopen(explorer.stdout.readline().split()[-1]) as page:
                assert b"<title>" in page.read()
        finally:
            explorer.terminate()


@pytest.mark.parametrize("command", ["grade", "format", "explore"])
def test_with_no_path_it_asks_for_one(installed, tmp_path, command):
    run = installed.run(command, cwd=tmp_path)
    assert run.returncode == 2 and "Name the submission" in run.stderr


@pytest.mark.parametrize("folder, path", [(".", []), (".", ["solution"]), (".", ["../work"]),
                                          ("assignment/b", ["../../../work"])])
def test_an_instructors_copy_is_used_only_when_it_is_named(installed, edited, work, folder, path):
    refused = installed.run("grade", *path, "--part", "b", cwd=edited / folder)
    assert refused.returncode == 2 and f"--course {edited}" in refused.stderr
    run = installed.run("grade", *path, "--part", "b", "--course", edited, cwd=edited / folder)
    assert (score(run), run.stderr) == ("70/70", "")


def test_an_instructors_copy_is_what_gets_packed(installed, edited):
    run = installed.run("gradescope", "out.zip", "--course", ".", cwd=edited)
    assert f"points to {points('a') + 70:g}." in run.stdout
    with zipfile.ZipFile(edited / "out.zip") as bundle:
        assert "grader/official/b/public_new.py" in bundle.namelist()


def test_the_variable_names_a_course_by_its_whole_path(installed, edited, work):
    assert installed.run("grade", work, cwd=edited, SLM_COURSE=".").returncode == 2
    named = installed.run("grade", ".", "--part", "b", cwd=work, SLM_COURSE=str(edited))
    assert score(named) == "70/70"


def test_even_a_whole_course_is_a_submission_when_it_is_what_is_graded(installed, edited):
    run = installed.run("grade", ".", "--part", "b", cwd=edited)
    assert score(run).endswith(f"/{points('b'):g}") and "Not using the course" in run.stderr


@pytest.mark.parametrize("folder, path", [(".", "."), (".", "starter"), ("starter", "."),
                                          ("..", "student-a")])
def test_a_students_clone_is_graded_by_the_real_course(installed, clone, folder, path):
    assert score(installed.run("grade", path, "--part", "b", cwd=clone / folder)) == full_marks("b")


@pytest.mark.parametrize("args", [["grade"], ["grade", "../../work"], ["verify"],
                                  ["gradescope", "out.zip"]])
def test_a_students_clone_is_never_taken_for_the_course(installed, clone, work, args):
    run = installed.run(*args, cwd=clone)
    assert run.returncode == 2 and "may be a student's" in run.stderr


@pytest.mark.parametrize("folder, path", [("..", "."), (".", "..")])
def test_a_folder_of_clones_is_graded_by_the_real_course(installed, clone, tmp_path, folder, path):
    run = installed.run("class", path, "--part", "b", "--out", tmp_path / "out", cwd=clone / folder)
    assert run.returncode == 0, run.stderr
    assert re.search(rf"student-a.*,{points('b'):g},",
                     (tmp_path / "out/gradebook.csv").read_text("utf-8"))


def test_python_m_grader_imports_no_library_from_the_submission(installed, work):
    for library in ("click", "pytest", "rich"):
        (work / f"{library}.py").write_text("raise SystemExit('a student was here')")
    run = subprocess.run([installed.python, "-m", "grader", "grade", ".", "--part", "b"], cwd=work,
                         capture_output=True, text=True)
    assert score(run) == full_marks("b")


def test_where_nothing_confines_a_clone_is_refused_and_ones_own_work_is_not(installed, edited,
                                                                            clone):
    def grade(folder, *options):
        return subprocess.run([*WITHOUT_LANDLOCK, "env", "-C", folder, installed.slm, "grade",
                               "starter", "--part", "b", *options],
                              capture_output=True, text=True)

    assert "cannot confine" in grade(clone).stderr
    assert score(grade(edited, "--course", ".")) == "70/70"
