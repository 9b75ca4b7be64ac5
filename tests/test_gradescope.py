"""The bundle, unpacked and run as Gradescope runs it. SLM_GRADESCOPE_PYTHON picks its Python."""
import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from harness import (ROOT, Graded, append, copy_solution, edit, full_marks, points, remove_cgroup,
                     slm)
from lab_harness import Lab
from leaks import leaks_of
from test_confinement import WITHOUT_LANDLOCK

pytestmark = [pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux"),
              pytest.mark.xdist_group("gradescope"), pytest.mark.slow]

PYTHON = os.environ.get("SLM_GRADESCOPE_PYTHON", sys.executable)
LIMITS = {"memory": ("memory.limit_in_bytes", 768 * 2**20), "cpu": ("cpu.cfs_quota_us", 50_000)}
PRYING = '''
for path, mode in {attempts}:
    try:
        open(path, mode).close()
    except PermissionError:
        continue
    raise RuntimeError(f"could open {{path}}")
'''


class Autograder:
    """One student's page on Gradescope: it keeps the history that the metadata tells."""

    def __init__(self, folder):
        self.folder, self.previous = folder, []
        for name in ("submission", "results"):
            shutil.rmtree(folder / name, ignore_errors=True)
            (folder / name).mkdir()
        self.work = copy_solution(folder / "submission")
        self.metadata = folder / "submission_metadata.json"

    def remember(self, times=1, results=None, autograder_error=False):
        for earlier in self.previous:
            earlier.pop("results", None)
        for _ in range(times):
            self.previous.append({
                "submission_time": f"2027-03-01T10:{len(self.previous):02}:00.000000-08:00",
                "score": "0.0", "autograder_error": autograder_error})
        self.previous[-1]["results"] = results

    def run(self, prefix=(), metadata=None):
        self.metadata.unlink(missing_ok=True)
        self.metadata.write_text(metadata or json.dumps({
            "id": 1, "created_at": "2027-03-02T10:00:00.000000-08:00", "users": [],
            "previous_submissions": self.previous[::-1]}))
        return subprocess.run([*prefix, self.folder / "run_autograder"], capture_output=True,
                              text=True, env=os.environ | {"AUTOGRADER_DIR": str(self.folder)})

    def submit(self, prefix=(), exit_code=0):
        run = self.run(prefix)
        assert run.returncode == exit_code, run.stderr
        results = json.loads((self.folder / "results/results.json").read_text("utf-8"))
        self.remember(results=results)
        if not exit_code:
            total = sum(test["score"] for test in results["tests"])
            assert total == pytest.approx(results["score"], abs=0.05)
        return results

    @contextmanager
    def editing(self, name, old, new):
        path = self.folder / "source" / name
        before = path.read_bytes()
        edit(path, old, new)
        try:
            yield
        finally:
            path.write_bytes(before)


@contextmanager
def built(*args):
    """The bundle after its set-up, in a folder that other users can reach, as /autograder is."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        assert slm("gradescope", folder / "bundle.zip", *args).returncode == 0
        shutil.unpack_archive(folder / "bundle.zip", folder / "source")
        (folder / "bundle.zip").unlink()
        Path(shutil.copy(folder / "source/run_autograder", folder)).chmod(0o755)
        subprocess.run(["bash", folder / "source/setup.sh"], check=True,
                       env=os.environ | {"AUTOGRADER_DIR": name, "PYTHON": PYTHON})
        (folder / "set-up-ended").touch()
        yield folder


@pytest.fixture(scope="module")
def image():
    with built() as folder:
        yield folder


@pytest.fixture
def autograder(image):
    return Autograder(image)


@pytest.fixture(params=["with Landlock", "without Landlock"])
def kernel(request, image):
    if request.param == "with Landlock":
        return []
    python = (image / "venv/bin/python").resolve()
    if os.geteuid() != 0 or not all(folder.stat().st_mode & 1 for folder in python.parents):
        pytest.skip("needs root, and a Python that every user can read")
    return WITHOUT_LANDLOCK


@pytest.fixture
def small_machine():
    """A command prefix that allows 768 MB and half a core."""
    ours = dict(line.split(":", 2)[1:] for line in Path("/proc/self/cgroup").read_text().split())
    parents = {kind: Path(f"/sys/fs/cgroup/{kind}{ours.get(kind, '/absent')}") for kind in LIMITS}
    if not all(os.access(parent, os.W_OK) for parent in parents.values()):
        pytest.skip("needs to make version 1 cgroups")
    groups = [Path(tempfile.mkdtemp(prefix="slm-", dir=parent)) for parent in parents.values()]
    for group, (setting, value) in zip(groups, LIMITS.values()):
        (group / setting).write_text(str(value))
    joins = "".join(f"echo $$ > {group}/cgroup.procs && " for group in groups)
    yield ["sh", "-c", joins + 'exec "$@"', "sh"]
    for group in groups:
        remove_cgroup(group)


def hidden_tests(results):
    return [test for test in results["tests"] if test["name"].endswith("(hidden check)")]


def test_the_bundle_uploads_as_it_is_and_holds_no_solution(tmp_path):
    run = slm("gradescope", tmp_path / "b.zip", "--part", "b")
    assert f"points to {points('b'):g}." in run.stdout
    with zipfile.ZipFile(tmp_path / "b.zip") as bundle:
        for script in ("setup.sh", "run_autograder"):
            assert bundle.read(script).startswith(b"#!")
            assert bundle.getinfo(script).external_attr >> 16 & 0o111
        checks = {name.split("/")[2] for name in bundle.namelist() if "/official/" in name}
        assert checks == {"b"} and not leaks_of(bundle)


@pytest.mark.parametrize("args", [["b.zip", "--part", "z"], ["notes.txt"]])
def test_wrong_use_writes_nothing(tmp_path, args):
    run = slm("gradescope", *args, cwd=tmp_path)
    assert run.returncode == 2 and "Traceback" not in run.stderr and not os.listdir(tmp_path)


def test_the_reference_earns_everything_on_a_small_machine(autograder, kernel, small_machine):
    results = autograder.submit(small_machine + kernel)
    assert results["score"] == points()
    assert points() == round(sum(test["max_score"] for test in results["tests"]), 2)
    assert {test["status"] for test in results["tests"]} == {"passed"}
    assert "This is submission 1. Free submissions left: 9." in results["output"]


def test_checks_that_start_programs_run_beside_the_code(tmp_path, kernel):
    check = ("import subprocess\n"
             "def test_it(): assert subprocess.getoutput('./lab.py {}') == '{}'")
    course = Lab(tmp_path, "#!/usr/bin/env python3\nimport sys\nprint(2 * int(sys.argv[1]))", {
        "test_lab.py": check.format(2, 4), "hidden_lab.py": check.format(7731, 15462)},
        limits="call_seconds = 5")
    with built("--course", course.course) as folder:
        autograder = Autograder(folder)
        (autograder.work / "lab.py").write_text("#!/usr/bin/env python3\nprint(4)")
        results = autograder.submit(kernel)
    assert results["score"] == 50 and "7731" not in json.dumps(results)


def test_set_up_leaves_a_run_nothing_to_cache(autograder):
    autograder.submit()
    cached = list((autograder.folder / "source").glob("**/__pycache__/*"))
    set_up = (autograder.folder / "set-up-ended").stat().st_mtime
    assert cached and not [path for path in cached if path.stat().st_mtime > set_up]


def test_students_code_reaches_nothing_of_gradescopes(autograder, kernel):
    folder = autograder.folder
    attempts = [(str(folder / name), mode) for name, mode in [
        ("source/grader/official/b/hidden_model.py", "r"), ("source/assignment/course.toml", "r"),
        ("submission_metadata.json", "r"), ("results/results.json", "w"), ("results/new", "w"),
        ("run_autograder", "a"), ("venv/pyvenv.cfg", "a"), ("submission/new.py", "w")]]
    lines = "".join(f"    {attempt},\n" for attempt in attempts)
    append(autograder.work / "word_node.py", PRYING.format(attempts=f"[\n{lines}]"))
    (folder / "source").chmod(0o755)
    assert autograder.submit(kernel)["score"] == points()


def test_a_wrong_answer_scores_as_it_does_locally_and_has_hints(autograder):
    edit(autograder.work / "tokenizer.py", "if not character.isspace():", "if character == '.':")
    results, local = autograder.submit(), Graded(autograder.work)
    assert 0 < results["score"] == local.score < points()
    told = {test["name"].removesuffix(" (hidden check)"): test for test in results["tests"]}
    for check in local.failures():
        test = told[f"Part a: {check['name']}"]
        assert test["status"] == "failed" and f"Hint: {check['hint']}" in test["output"]
    assert {test["visibility"] for test in hidden_tests(results)} == {"visible"}


def test_a_failed_gate_is_explained_and_students_text_stays_text(autograder):
    append(autograder.work / "small_language_model.py", 'raise ValueError("<b>bold</b>\\0")')
    append(autograder.work / "test_tokenizer.py", "x=1")
    results = autograder.submit()
    assert results["score"] == 0
    assert f"this work would earn {full_marks('a')}" in results["output"]
    assert any("<b>bold</b>\\x00" in test["output"] for test in results["tests"])
    for key in ("output_format", "test_output_format", "test_name_format"):
        assert results[key] == "text"


def test_the_rubric_can_hold_hidden_checks_back(autograder):
    append(autograder.work / "small_language_model.py", "x=1")
    with autograder.editing("assignment/b/rubric.toml", 'visibility = "visible"',
                            'visibility = "after_published"'):
        results = autograder.submit()
    held = [test for test in results["tests"] if test["visibility"] == "after_published"]
    assert held[:-1] == [test for test in hidden_tests(results) if "Part b" in test["name"]]
    assert held[0] != held[-1] and held[-1]["name"] == "Part b: Points taken off"
    assert results["output"].count("/") == 1


@pytest.mark.parametrize("counted, score, told", [
    (9, points(), "submission 10. Free submissions left: 0.\n"),
    (11, points() - 8, "submission 12. Free submissions left: 0. It costs 4 points."),
])
def test_submissions_past_the_free_ones_cost_points(autograder, counted, score, told):
    autograder.remember(3, autograder_error=True)
    autograder.remember(counted, results={"score": 1, "extra_data": "another autograder's"})
    results = autograder.submit()
    assert results["score"] == score and told in results["output"]


def test_a_part_that_is_not_handed_in_is_not_counted(autograder):
    (autograder.work / "small_language_model.py").unlink()
    assert "SmallLanguageModel: not handed in" in autograder.submit()["output"]
    autograder.submit()
    copy_solution(autograder.work)
    a, b = autograder.submit()["output"].split("Part b")
    assert "submission 3." in a and "submission 1." in b


def test_an_attempt_at_b_does_not_count_for_a(autograder):
    autograder.submit()
    for path in autograder.work.glob("test_*.py"):
        path.unlink()
    autograder.submit()
    copy_solution(autograder.work)
    a, b = autograder.submit()["output"].split("Part b")
    assert "submission 2." in a and "submission 3." in b


@pytest.mark.parametrize("flagged", [True, False])
def test_our_fault_is_no_score_and_no_submission(autograder, flagged):
    autograder.submit()
    with autograder.editing("assignment/b/rubric.toml", "title = \"Small", "oops = \"Small"):
        results = autograder.submit(exit_code=3)
    assert not results.keys() & {"score", "tests"} and "no fault of yours" in results["output"]
    autograder.previous[-1]["autograder_error"] = flagged
    assert "submission 2." in autograder.submit()["output"]
    assert "submission 3." in autograder.submit()["output"]


def test_unreadable_metadata_is_our_fault_and_leaves_no_old_score(autograder):
    autograder.submit()
    run = autograder.run(metadata="{")
    assert run.returncode == 3 and "submission_metadata.json" in run.stderr
    assert not (autograder.folder / "results/results.json").exists()


def test_an_upload_that_cannot_be_read_says_why(autograder):
    shutil.rmtree(autograder.work)
    autograder.work.mkdir()
    (autograder.work / "work.zip").write_bytes(b"PK, but cut short")
    results = autograder.submit()
    assert results["score"] == 0 and results["output"].startswith("work.zip cannot be read")


def test_a_run_before_the_set_up_says_what_to_do(tmp_path):
    run = subprocess.run(["bash", ROOT / "grader/pack/gradescope/run_autograder"], text=True,
                         capture_output=True, env=os.environ | {"AUTOGRADER_DIR": str(tmp_path)})
    assert run.returncode == 3 and "setup.sh" in run.stderr
