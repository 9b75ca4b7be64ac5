"""The oracle for outside suites: plain pytest, on the code and its tests in one folder."""
import json
import os
import shutil
import subprocess
import sys

from harness import slm

RECORDER = '''
import itertools, json, unittest
import pytest
outcomes, order = {}, []
def pytest_collection_finish(session):
    for _, items in itertools.groupby(session.items, lambda item: item.parent):
        order.extend(item.nodeid for item in sorted(items, key=line_of))
def line_of(item):
    is_unittest = issubclass(getattr(item, "cls", None) or object, unittest.TestCase)
    return (is_unittest or isinstance(item, pytest.DoctestItem)) and item.location[1] or 0
def pytest_runtest_logreport(report):
    is_skipped = report.skipped or hasattr(report, "wasxfail")
    if report.failed:
        outcomes[report.nodeid] = "failed"
    elif is_skipped and not hasattr(report, "context"):  # A subtest has one.
        outcomes[report.nodeid] = "skipped"
    else:
        outcomes.setdefault(report.nodeid, "passed")
def pytest_unconfigure():
    with open(__file__ + ".json", "w") as file:
        json.dump({node: outcomes[node] for node in order if node in outcomes}, file)
'''


def copy_writable(source, folder):
    """Like an LMS, this keeps no mode. A script is then made executable by its first line."""
    shutil.copytree(source, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    for path in (folder, *folder.rglob("*")):
        if path.is_dir() or path.read_bytes().startswith(b"#!"):
            path.chmod(0o755)
    return folder


def plain_outcomes(tests, code, scratch):
    """Return each test's outcome by its id, in the order of the files."""
    folder = copy_writable(tests, copy_writable(code, scratch / "plain"))
    (scratch / "recorder.py").write_text(RECORDER)
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    hidden = ["-opython_files=test*.py hidden*.py"] if any(folder.glob("hidden*.py")) else []
    subprocess.run([sys.executable, "-m", "pytest", "--tb=no", "-p", "recorder", *hidden,
                    "--continue-on-collection-errors"], cwd=folder, capture_output=True,
                   env={"HOME": str(scratch), "PYTHONPATH": str(scratch), "PATH": path})
    shutil.rmtree(folder)
    outcomes = json.loads((scratch / "recorder.py.json").read_text())
    return dict(sorted(outcomes.items(), key=lambda item: item[0].startswith("hidden")))


def assert_same_verdicts(course, tests, solution, submissions, scratch):
    """A test that pytest skips with the solution is left out."""
    reference = plain_outcomes(tests, solution, scratch)
    counted = [node for node, outcome in reference.items() if outcome != "skipped"]
    assert counted
    for work in (solution, *submissions):
        plain = reference if work == solution else plain_outcomes(tests, work, scratch)
        run = slm("grade", work, "--course", course, "--json", scratch / "report.json")
        assert run.returncode == 0, run.stderr
        [part] = json.loads((scratch / "report.json").read_text("utf-8"))["parts"]
        assert [check["passed"] for check in part["criteria"][-1]["checks"]] == [
            plain.get(node) == "passed" for node in counted], run.stdout
        assert part["score"] == part["max_score"] or work != solution, run.stdout
