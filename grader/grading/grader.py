"""Grades one submission after another, from warm processes."""
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from itertools import count
from pathlib import Path

from grader.course import Course
from grader.errors import MachineError
from grader.grading.reuse import LastResults
from grader.judge.blame import Suspected
from grader.judge.notebooks import Notebooks
from grader.read.part_files import course_data, files_for, given_files
from grader.read.submission import Submission
from grader.record import Report, Revealed, plain
from grader.runner.own_tests.checks import notes_on_uncounted
from grader.runner.own_tests.control import check_test_runner
from grader.runner.own_tests.run import RUNNER, OwnTests
from grader.runner.own_tests.strength import measure_strength
from grader.sandbox.host.budget import Hangs
from grader.sandbox.host.libraries import check_installed
from grader.sandbox.host.machine import with_retries
from grader.sandbox.host.sandboxes import Sandboxes
from grader.score.part import absent_part, graded_part
from grader.score.points import compute_totals
from grader.source.inspector import Inspector
from grader.source.reader import SourceReader
from grader.source.slips import tell_slips
from grader.suite.official import Judged, Outcomes, Suite
from grader.system.cores import count_cores

MAX_REACHES = 5
Progress = Callable[[int, int], None]  # Official checks done, and in all.


class Grader:
    """One per process. Source, own tests and official checks are three stages, side by side."""

    def __init__(self, course: Course, part_ids: Sequence[str], trust: bool = False,
                 private: Iterable[Path] = (), reuse: bool = False,
                 on_hang: Callable[[str], None] | None = None,
                 sandboxes: Sandboxes | None = None) -> None:
        """With `reuse`, a part whose files are as they were last time is not run again.

        `on_hang` is told of each submission's first hang at once, from another thread.
        `sandboxes` are given by a caller that has had them start early.
        """
        self._on_hang, self._has_one_core = on_hang, count_cores() == 1
        self.course, self.part_ids = course, part_ids
        self.rubrics = {part_id: course.rubrics[part_id] for part_id in part_ids}
        check_installed(course, part_ids)
        self._cleanup = ExitStack()
        self._stages = ThreadPoolExecutor()
        self._cleanup.callback(self._stages.shutdown)
        self.sandboxes = self._cleanup.enter_context(
            closing(sandboxes or Sandboxes(course, trust, private)))
        for part_id, rubric in self.rubrics.items():
            if rubric.tests:
                self.sandboxes.warm([RUNNER], course.libraries(part_id))
        self._inspector = self._cleanup.enter_context(closing(Inspector(
            self.sandboxes, any(rubric.style != "off" for rubric in self.rubrics.values()))))
        self.sandboxes.warm(self._inspector.preload)
        self._suite: Suite | None = None
        self._last = LastResults(reuse)

    def grade(self, submission: Submission, reveal: bool = False,
              progress: Progress | None = None, test_strength: bool = False,
              revealed: Revealed | None = None) -> Report:
        """Grade one submission. Where the machine is at fault, start again."""
        return with_retries(lambda: self._grade(submission, reveal, progress, test_strength,
                                                revealed))

    def _grade(self, submission: Submission, reveal: bool, progress: Progress | None,
               test_strength: bool, revealed: Revealed | None) -> Report:
        if revealed:  # By an earlier try.
            revealed.clear()
        hangs = Hangs(self._on_hang)
        notebooks = Notebooks(submission, self.rubrics.values(), self._inspector)
        submission = notebooks.submission
        data = course_data(self.course)  # Read anew: a student may add a file while watching.
        files = {part_id: files_for(rubric, self.course, submission, data)
                 for part_id, rubric in self.rubrics.items() if submission.hands_in(rubric)}
        for part_id in files:
            submission.files |= given_files(self.rubrics[part_id], self.course)

        def start_tests() -> dict[str, Future[OwnTests]]:
            return {part_id: self._stages.submit(self._last.call, self._run_own_tests, part_id,
                                                 files[part_id], submission.as_saved, hangs=hangs)
                    for part_id in files if self.rubrics[part_id].tests}

        # On one core they come last, so as not to wait out a loop that the checks are stuck in.
        is_last = self._has_one_core and not self.sandboxes.shares_tmp()
        tests = {} if is_last else start_tests()
        reader = SourceReader(self._inspector, self.course, submission)
        source = self._stages.submit(lambda: {part_id: reader.gates(part_id) for part_id in files})
        suite = self.suite()
        # Through a shared /tmp, code could pass a hidden check's input to a test that prints it.
        if self.sandboxes.shares_tmp():
            wait(tests.values())
            source.result()
        done, total = count(1), suite.count_checks(files)
        judged: dict[str, Judged] = {}
        try:
            for part_id in files:
                judged[part_id] = self._last.call(
                    suite.judge, part_id, suite.files_used(part_id, files[part_id]), reveal,
                    _suspected_in(self.rubrics[part_id].uses, judged.values()), hangs=hangs,
                    for_staff=revealed is not None,
                    on_check=lambda: progress and progress(next(done), total))
                if revealed is not None and judged[part_id].revealed:
                    revealed[part_id] = judged[part_id].revealed
            source.result()
            tests = tests or start_tests()
        except MachineError:
            wait(tests.values())  # They must not run on beside the next try.
            raise
        report = Report(score=0, max_score=0, confined=self.sandboxes.is_confined(), parts=[],
                        problem=submission.problem, notes=list(submission.notes))
        for part_id, rubric in self.rubrics.items():
            if part_id not in files:
                report.parts.append(absent_part(part_id, rubric, submission.problem))
                report.notes += submission.near_name_hints(rubric.files)
                continue
            own_tests = tests[part_id].result() if part_id in tests else None
            plants_bugs = test_strength or rubric.scores_test_strength
            bugs = (measure_strength(own_tests, self.sandboxes, self._inspector)
                    if own_tests and plants_bugs else [])
            read, outcomes = source.result()[part_id], judged[part_id].outcomes
            gates = [*outcomes["compile"], *outcomes["interface"], *read["style"]]
            tell_slips(judged[part_id].failed, gates, files[part_id], rubric, self._inspector)
            report.parts.append(graded_part(part_id, rubric, submission, read, outcomes, own_tests,
                                            bugs))
            reaches = [*reader.reaches[part_id], *judged[part_id].reaches,
                       *(own_tests.reaches if own_tests else [])]
            report.parts[-1].reaches = [plain(notebooks.in_cells(reach), 200)
                                        for reach in dict.fromkeys(reaches)][:MAX_REACHES]
            if own_tests:
                report.notes += notes_on_uncounted(own_tests)
        report.notes += [*map(notebooks.in_cells, reader.notes), *notebooks.notes]
        return compute_totals(notebooks.point_to_cells(report, revealed), self.course.policy)

    def judge_until_failure(self, part_id: str, submission: Submission) -> Outcomes:
        """Run only the official checks, and stop at the first that fails."""
        files = files_for(self.rubrics[part_id], self.course, submission, course_data(self.course))
        used = self.suite().files_used(part_id, files)
        return with_retries(lambda: self.suite().judge(part_id, used, until_failure=True)).outcomes

    def __enter__(self) -> "Grader":
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def suite(self) -> Suite:
        if not self._suite:  # Made late, so that the other stages run meanwhile.
            self._suite = Suite(self.course, self.part_ids, self.sandboxes, self._inspector)
        return self._suite

    def _run_own_tests(self, part_id: str, files: Mapping[str, bytes],
                       as_saved: Mapping[str, bytes], hangs: Hangs) -> OwnTests:
        rubric = self.rubrics[part_id]
        tests = OwnTests(files, rubric.tests, rubric.covered, self.course.policy.limits,
                         libraries=self.course.libraries(part_id), given=rubric.given, hangs=hangs,
                         code_files=[name for name in rubric.needed if name not in rubric.tests])
        if tests.run(self.sandboxes).is_in_doubt:
            check_test_runner(tests, self.sandboxes)
        # Texts have lost their BOM and CRLF, but that may be just what a test is about.
        if as_saved and tests.failed_quickly:
            again = self._run_own_tests(part_id, {**files, **as_saved}, {}, hangs)
            return max(tests, again, key=lambda run: run.passed)
        return tests


def _suspected_in(files: Sequence[str], parts: Iterable[Judged]) -> Suspected:
    return {file: part.suspected[file] for part in parts for file in files
            if file in part.suspected}
