"""Grades a class: enter what was given, grade what has changed, and write it all out."""
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from grader.batch.cache_key import cache_key_of, files_for_grading
from grader.batch.dispatch import Dispatcher
from grader.batch.grading import Grading
from grader.batch.inputs import Inputs, enter_inputs
from grader.batch.pools import dask_pool, local_pool
from grader.batch.request import ClassRequest
from grader.batch.worker import Job
from grader.course import Course
from grader.gradebook.digests import digest_of, engine_digest
from grader.gradebook.folder import Folder
from grader.gradebook.gradebook import Gradebook
from grader.gradebook.history import Change
from grader.gradebook.opening import open_gradebook
from grader.gradebook.records import Assignment, Student
from grader.gradebook.rows import Row
from grader.grading.reference import Solution
from grader.lms.download import open_download
from grader.lms.layouts import find_class
from grader.read.labs import lab_holding
from grader.sandbox.host.libraries import check_installed

ShowProgress = Callable[[Iterator[Student], int], Iterable[Student]]


class Summary(NamedTuple):
    assignment: Assignment
    rows: list[tuple[Student, Row]]  # With this run's parts only.
    graded: int  # Now, and not in an earlier run.
    new_decisions: int
    changes: list[Change]
    notices: list[str]


def grade_class(course: Course, request: ClassRequest, progress: ShowProgress) -> Summary:
    folder, download = Folder(request.out), None
    with ExitStack() as stack:
        top = request.path and stack.enter_context(open_download(request.path))
        folder.check(request.path, [request.roster, *request.adjust])
        if request.part_ids:
            course = course.only(request.part_ids)
        if top:
            download = find_class(top, course, str(request.out.resolve()))
            course = lab_holding(course, (hand_in.read(course) for each in download.submitters
                                          for hand_in in each.hand_ins))
        gradebook = stack.enter_context(open_gradebook(folder, engine_digest()))
        if not (top or request.part_ids) and gradebook.assignments:
            course = course.only(gradebook.assignments[-1].part_ids)
        inputs = enter_inputs(gradebook, course, request, download)
        check_installed(course, inputs.part_ids)
        dispatcher, cache_key = _dispatcher(course, request, inputs.part_ids)
        grading = Grading(gradebook, stack.enter_context(dispatcher), cache_key)
        return _grade(gradebook, inputs, grading, progress)


def _grade(gradebook: Gradebook, inputs: Inputs, grading: Grading,
           progress: ShowProgress) -> Summary:
    replaced = {student.key for student in inputs.replaced}
    removed = {key: student for key, student in gradebook.students.items()
               if key in replaced or gradebook.removal_of(student)}
    students = [student for key, student in gradebook.students.items() if key not in removed]
    coming = grading.of(students)
    first = list(islice(coming, 1))  # The workers have now begun, if there is any work.
    _start_saving(gradebook, grading)
    # These imports are slow, so they wait until the workers are busy.
    from grader.review.exports import Exports, not_uploaded
    from grader.review.pages import Pages

    pages = Pages(gradebook)
    for student in progress(chain(first, coming), len(students)):
        if row := gradebook.update(student):
            pages.write_student(student, row)
    for student in removed.values():
        pages.remove_student(student)
        if student.key in replaced:
            gradebook.forget(student, "this work is now under its owners' names")
        else:
            gradebook.update(student)
    exports = Exports(gradebook)
    exports.write()
    pages.write_index(exports.notices)
    grading.forget_unused()
    gradebook.term.commit()
    gradebook.cache.commit()
    notices = [*gradebook.notices, *exports.copies, *exports.notices, *not_uploaded(gradebook)]
    return Summary(inputs.assignment, [(student, row.only(inputs.part_ids))
                                       for student, row in exports.listed],
                   len(grading.graded), inputs.new_decisions, gradebook.changes, notices)


def _start_saving(gradebook: Gradebook, grading: Grading) -> None:
    """Check the reference, unless it passed as it is and there is nothing to grade."""
    dispatcher = grading.dispatcher
    digest = digest_of(grading.cache_key, dispatcher.reference.submission.files)
    if dispatcher.has_started or not gradebook.cache.has("reference", digest):
        dispatcher.check_reference()
    gradebook.cache.put("reference", digest, b"")
    gradebook.start_saving()


def _dispatcher(course: Course, request: ClassRequest,
                part_ids: list[str]) -> tuple[Dispatcher, str]:
    engine, files = engine_digest(), files_for_grading(course, part_ids)
    private = [path.resolve() for path in (request.path, request.out, request.roster,
                                           *request.adjust) if path]
    job = Job(os.urandom(8).hex(), course, part_ids, request.trust, private, engine,
              files if request.scheduler else None)
    open_pool = (partial(dask_pool, request.scheduler, request.jobs, job.name)
                 if request.scheduler else partial(local_pool, request.jobs))
    return (Dispatcher(job, open_pool, Solution(course, part_ids)),
            cache_key_of(course, part_ids, files, engine))
