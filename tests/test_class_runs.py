"""Regrading, faults, interruptions, the output folder, and clusters."""
import os
import signal
import subprocess
import sys
from contextlib import ExitStack

import psutil
import pytest
from benchmarks.generated_class import generate
from class_harness import ALL_RIGHT, MANY, RIGHT, TWO, column, points_in, write
from harness import (ROOT, Graded, append, copy_course, edit, in_workers, wait_until,
                     wait_until_gone)

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and file modes")


def test_a_class_gets_the_scores_that_slm_grade_gives(desk):
    desk.course = ROOT
    kinds = generate(desk.folder / "class", 4, shares={"buggy": 0.25, "empty": 0.25,
                                                       "corrupt": 0.25})
    rows = desk.grade(desk.folder / "class")
    for path in kinds:
        alone = Graded(path, "--course", ROOT)
        assert float(rows[path.stem]["total"]) == alone.score
        assert points_in(desk.report(path.stem)) == points_in(alone.report)


def test_only_what_changed_is_graded_again(desk):
    path = desk.download(TWO, "folder")

    def graded_now():
        desk.grade(path)
        return int(desk.screen.partition("Graded now: ")[2].partition(".")[0])

    assert graded_now() == 2
    write(path, TWO)
    append(desk.course / "checks/y/public.py", "# Another part's check.")
    (desk.out / "reports/student-a.html").unlink()
    assert graded_now() == 0
    assert (desk.out / "reports/student-a.html").exists()
    write(path, {"student-b/sums.py": RIGHT + "# Mended.\n"})
    assert (graded_now(), desk.report("student-b")["score"]) == (1, 10)
    edit(desk.course / "assignment/x/rubric.toml", "points = 10", "points = 20")
    assert (graded_now(), desk.report("student-a")["score"]) == (2, 20)
    edit(desk.course / "checks/x/hidden.py", "== 2 *", "== 3 *")
    (path / "student-b").rename(desk.folder / "not in this download")
    assert (graded_now(), desk.report("student-a")["score"]) == (2, 12)
    assert desk.report("student-b")["score"] == 12  # From the files that were kept.


@pytest.mark.parametrize("fault", [
    "raise RuntimeError('our bug')",
    pytest.param("__import__('os')._exit(9)", marks=pytest.mark.slow)])
def test_a_fault_of_ours_costs_one_row_and_gives_no_score(desk, fault):
    marker = desk.file("broken", "")
    desk.patch = in_workers(f"""
import os
from grader.grading.grader import Grader
def _faulty(self, submission, original=Grader.grade, **options):
    if b"abs" in submission.files["sums.py"] and os.path.exists({str(marker)!r}):
        {fault}
    return original(self, submission, **options)
Grader.grade = _faulty""")
    path = desk.download(TWO | {"student-c/sums.py": RIGHT + "# Mine.\n"})
    roster = desk.file("roster.csv", "id\nstudent-a\nstudent-b\nstudent-c\n")
    rows = desk.grade(path, "--roster", roster, code=3)
    assert column(rows) == {"student-a": "10", "student-b": "", "student-c": "10"}
    assert rows["student-b"]["status"] == "grader fault"
    assert [row[0] for row in desk.table("upload.csv")[1:]] == ["student-a", "student-c"]
    marker.unlink()
    assert desk.grade(path)["student-b"]["total"] == "6"
    assert "Graded now: 1." in desk.screen


def test_a_fault_of_ours_keeps_what_an_earlier_run_left(desk):
    desk.patch = in_workers("""
from grader.grading.grader import Grader
def _faulty(self, submission, original=Grader.grade, **options):
    assert b"Unlucky" not in submission.files["sums.py"]
    return original(self, submission, **options)
Grader.grade = _faulty""")
    path = desk.download(TWO, "folder")
    desk.grade(path)
    page = desk.page("reports/student-b.html")
    write(path, {"student-b/sums.py": RIGHT + "# Unlucky.\n"})
    assert desk.grade(path, code=3)["student-b"]["status"] == "grader fault"
    assert (desk.report("student-b")["score"], desk.page("reports/student-b.html")) == (6, page)
    write(path, TWO)
    assert desk.grade(path)["student-b"]["total"] == "6"
    assert "Graded now: 1. Unchanged: 1." in desk.screen


@posix_only
@pytest.mark.parametrize("stop", ["ctrl-c", "kill"])
@pytest.mark.slow
def test_a_stopped_run_leaves_no_process_and_goes_on_later(desk, stop):
    path = desk.download(MANY)
    process = desk.start(path, "--jobs", "2")
    family = psutil.Process(process.pid).children(recursive=True)
    os.killpg(process.pid, signal.SIGINT) if stop == "ctrl-c" else process.kill()
    _, errors = process.communicate()
    wait_until_gone(family)
    assert len(family) > 2 and "Traceback" not in errors
    assert not (desk.out / "gradebook.csv").exists()
    assert column(desk.grade(path, "--jobs", 4)) == ALL_RIGHT
    assert "Unchanged: 0." not in desk.screen


def test_two_runs_do_not_share_a_folder(desk):
    path = desk.download(MANY)
    with desk.start(path, "--jobs", "1") as process:
        try:
            assert "Another run" in desk.refusal(path)
        finally:
            process.kill()


@posix_only
def test_results_are_private_even_in_a_shared_folder(desk):
    path = desk.download(TWO, "folder")
    desk.out = path / "results"
    desk.out.mkdir(mode=0o755)
    assert list(desk.grade(path)) == ["student-a", "student-b"]
    assert {found.stat().st_mode & 0o077 for found in desk.out.rglob("*")} == {0}


def test_nothing_of_the_users_is_written_over(desk):
    path = desk.download(TWO, "folder")
    mine = desk.file("out/gradebook.csv", "id\nstudent-a\n")
    assert "not from an earlier run" in desk.refusal(path)
    assert "written over" in desk.refusal(path, "--roster", mine)
    assert mine.read_text() == "id\nstudent-a\n"


@pytest.fixture
def cluster(desk):
    """A scheduler and two workers, whose own copy of the course has none of the client's parts."""
    distributed = pytest.importorskip("distributed")
    home = copy_course(desk.folder / "elsewhere")
    desk.patch = "from grader.batch import dispatch\ndispatch.NO_WORKER_SECONDS = 2"
    with ExitStack() as stack:
        local = stack.enter_context(distributed.LocalCluster(
            n_workers=0, processes=True, host="127.0.0.1", dashboard_address="127.0.0.1:0"))
        workers = []
        for _ in range(2):
            workers.append(stack.enter_context(subprocess.Popen(
                [sys.executable, "-m", "distributed.cli.dask_worker", local.scheduler_address,
                 "--no-nanny", "--no-dashboard", "--nthreads", "2", "--host", "127.0.0.1"],
                cwd=home, stderr=subprocess.DEVNULL)))
            stack.callback(workers[-1].kill)
        wait_until(lambda: len(local.scheduler.workers) == 2)
        yield local.scheduler_address, workers


@pytest.mark.slow
def test_a_cluster_grades_with_the_clients_course_and_outlives_a_worker(desk, cluster):
    address, workers = cluster
    process = desk.start(desk.download(MANY), "--scheduler", address)
    workers[0].kill()
    assert process.communicate()[1] == ""
    assert column(desk.gradebook()) == ALL_RIGHT

    edit(desk.course / "checks/x/hidden.py", "== 2 *", "== 3 *")
    edit(desk.course / "assignment/x/rubric.toml", "points = 10", "points = 20")
    path = desk.download(TWO)
    assert column(desk.grade(path, "--scheduler", address)) == dict.fromkeys(
        [*ALL_RIGHT, "student-a", "student-b"], "12")
    desk.patch = "from grader.batch import run\nrun.engine_digest = lambda: 'another'"
    assert "another version of the grader" in desk.refusal(path, "--scheduler", address)


@pytest.mark.slow
def test_a_cluster_runs_checks_beside_as_the_reference_settled(desk, cluster):
    write(desk.course, {"checks/x/conftest.py": "", "solution/sums.py": RIGHT})
    append(desk.course / "checks/x/public.py",
           "def test_left_out():\n    __import__('pytest').skip()")
    rows = desk.grade(desk.download(TWO), "--scheduler", cluster[0])
    assert column(rows) == {"student-a": "10", "student-b": "6"}


@pytest.mark.slow
def test_a_cluster_that_loses_every_worker_says_so_and_keeps_what_was_graded(desk, cluster):
    address, workers = cluster
    path = desk.download(MANY)
    process = desk.start(path, "--scheduler", address)
    for worker in workers:
        worker.kill()
    _, errors = process.communicate()
    assert process.returncode == 3 and "Waiting up to 2 seconds" in errors, errors
    assert "Traceback" not in errors
    assert column(desk.grade(path)) == ALL_RIGHT
    assert "Unchanged: 0." not in desk.screen
