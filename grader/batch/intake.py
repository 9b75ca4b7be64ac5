"""Reads what each student handed in, and makes of it an attempt at each part."""
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from msgspec import Struct

from grader.batch.worker import Fault
from grader.course import Course
from grader.errors import UsageError
from grader.gradebook.gradebook import Gradebook
from grader.gradebook.digests import digest_of
from grader.gradebook.records import Attempt, Student, Work
from grader.gradebook.work import SUBMISSIONS, keep_submission, keep_work, load_submission
from grader.lms.submitter import HandIn, Submitter
from grader.read.attempts import Listing, combined, listing_of, part_history, submitted_parts
from grader.read.gather import Upload
from grader.read.names import expected_names, meant_as, without_copy_suffix
from grader.read.reader import read_submission, submission_of
from grader.read.submission import Submission
from grader.read.used_files import used_files
from grader.record import plain

NAMES_TOLD = 8


class Contents(Struct):
    submission: str
    upload: str  # A digest that also changes with the files that a submission leaves out.
    works: dict[str, Work]  # By part.
    begun: list[str]  # The parts that it is a submission of, with more than the starter's files.
    listing: Listing
    is_readable: bool
    unknown: list[str]  # Files whose names no part expects.


class Intake:
    def __init__(self, gradebook: Gradebook, course: Course) -> None:
        self.term, self.cache, self.course = gradebook.term, gradebook.cache, course
        self.starter, self.expected = Submission(), expected_names(course)
        if course.starter.is_dir():
            self.starter = read_submission(course.starter, course)
        self._rules = digest_of(course.rubrics, course.policy.uploads, course.policy.data,
                                self.starter.files)  # All else that reading depends on.
        self._seen: dict[tuple[HandIn, ...], Contents | Fault] = {}

    def parts_held(self, submitters: Sequence[Submitter]) -> Counter[str]:
        """Count who handed in each part. Under no name, count who handed in any."""
        counts: Counter[str] = Counter()
        for submitter in submitters:
            if parts := {part for each in self._readable([submitter]) for part in each.begun}:
                counts.update([*parts, ""])
        return counts

    def parts_with_new_work(self, submitter: Submitter, student: Student) -> set[str]:
        return {part for each in self._readable([submitter]) for part in each.begun
                if each.works.get(part, Work()).version not in (
                    attempt.work.version for attempt in student.attempts.get(part, []))}

    def refuse_foreign(self, submitters: Sequence[Submitter]) -> None:
        """Stop at a download that is for some other course, as everyone in it would get 0."""
        if any(each.works for each in self._readable(submitters)):
            return
        if contents := list(self._readable(submitters)):
            wanted = [name for rubric in self.course.rubrics.values() for name in rubric.files[:1]]
            found = list(dict.fromkeys(name for each in contents for name in each.unknown))
            raise UsageError(
                f"No submission in this download has a file of {self.course.policy.name!r}, such "
                f"as {', '.join(wanted[:NAMES_TOLD])}. They hold "
                f"{', '.join(found[:NAMES_TOLD]) or 'no code'}. Nothing was changed. If the "
                "download is for another course, name that with --course DIR.")

    def _readable(self, submitters: Sequence[Submitter]) -> Iterator[Contents]:
        contents = (self._contents(hand_in) for each in submitters for hand_in in each.hand_ins)
        return (each for each in contents if isinstance(each, Contents) and each.is_readable)

    def attempts(self, submitter: Submitter, part_ids: Sequence[str]) -> dict[str, Attempt] | Fault:
        """Return the attempt that counts for each part. Its files may have come one by one."""
        hand_ins, attempts = submitter.hand_ins, {}
        for part_id in part_ids if hand_ins else ():
            attempt = self._attempt(submitter, hand_ins, part_id, len(part_ids) > 1)
            if isinstance(attempt, Fault):
                return attempt
            for count in reversed(range(1, len(hand_ins))):
                before = self._attempt(submitter, hand_ins[:count], part_id, False)
                if isinstance(before, Fault) or not self.is_same_work(before, attempt, part_id):
                    break
                attempt.date_from(before)
            attempts[part_id] = attempt
        return attempts

    def _attempt(self, submitter: Submitter, hand_ins: list[HandIn], part_id: str,
                 is_one_of_several: bool) -> Attempt | Fault:
        contents = []
        for each in map(self._contents, hand_ins):
            if isinstance(each, Fault):
                return each
            contents.append(each)
        listings, times = [each.listing for each in contents], [each.time for each in hand_ins]
        history = part_history(part_id, listings, times, self.course)
        is_held = history.submissions and contents[-1].is_readable
        used = [hand_ins[place] for place in history.uploads] if is_held else hand_ins[-1:]
        if isinstance(whole := self._contents(*used), Fault):
            return whole
        attempt = Attempt(
            work=whole.works.get(part_id, Work()), submission=whole.submission,
            time=used[-1].time, marked_late=used[-1].marked_late, source=submitter.source,
            upload=digest_of(whole.upload, [ascii(item.name) for item in used[-1].items]),
            item_names=hand_ins[-1].names)
        unseen = sum(part_id not in absent for absent in submitter.hand_ins_not_shown)
        if is_held and len(hand_ins) + unseen > 1:
            listings = self._of_used_files(listings, attempt, part_id)
            attempt.submission_number = unseen + part_history(part_id, listings, times,
                                                              self.course).submissions
        if used[-1] is not hand_ins[-1] and is_one_of_several:
            attempt.notes = [f"Part {part_id} is from an earlier attempt, the last that held it."]
        if not attempt.work.is_handed_in and whole.unknown:
            attempt.notes = [
                f"Part {part_id} looks for {', '.join(self.course.rubrics[part_id].files)}. "
                f"Your upload has {', '.join(whole.unknown)}: is a file misnamed?"]
        return attempt

    def _of_used_files(self, listings: list[Listing], attempt: Attempt,
                       part_id: str) -> list[Listing]:
        """Sending a file again is no submission of a part that does not use it."""
        used = {without_copy_suffix(PurePosixPath(name).name)
                for name in (*self.expected.values(), *self._used_files(attempt, part_id))}
        return [each._replace(names=frozenset(
            name for name in each.names if without_copy_suffix(PurePosixPath(name).name) in used))
            for each in listings]

    def is_same_work(self, one: Attempt, other: Attempt, part_id: str) -> bool:
        """Say whether two attempts differ only in files that the part does not use."""
        return bool(one.submission and one.work.essays == other.work.essays
                    and (files := self._used_files(one, part_id))
                    and files == self._used_files(other, part_id))

    def _used_files(self, attempt: Attempt, part_id: str) -> dict[str, bytes]:
        submission = load_submission(self.term, attempt.submission)
        rubric = self.course.rubrics[part_id]
        return used_files(submission, rubric) | {
            name: b"" for name in rubric.needed if name in submission.faults}

    def starter_work(self, part_id: str) -> Work:
        return keep_work(self.term, self.starter, self.course.rubrics[part_id])

    def _contents(self, *hand_ins: HandIn) -> Contents | Fault:
        """Say what these hold together. They are read only if their files were touched."""
        if hand_ins not in self._seen:
            stamp = digest_of(self._rules, [hand_in.stamp(self.course) for hand_in in hand_ins])
            contents = self.cache.load("contents", stamp, Contents)
            if not contents or not self.term.has(SUBMISSIONS, contents.submission):
                try:
                    upload = combined([each.read(self.course) for each in hand_ins], self.course)
                    submission = submission_of(upload, self.course)
                except UsageError:
                    raise
                except Exception as error:  # A fault in the reader costs one row, like any other.
                    return Fault.of(error)
                contents = self._keep(upload, submission)
                self.cache.save("contents", stamp, contents)
            self._seen[hand_ins] = contents
        return self._seen[hand_ins]

    def _keep(self, upload: Upload, submission: Submission) -> Contents:
        listing = listing_of(upload, self.course)
        edited = {name for name, content in submission.files.items()
                  if content != self.starter.files.get(name)} | submission.faults.keys()
        begun = submitted_parts(edited, self.course)
        lent = {name for part_id in begun for name in self.course.rubrics[part_id].uses}
        works = {part_id: keep_work(self.term, submission, rubric)
                 for part_id, rubric in self.course.rubrics.items()}
        digest = keep_submission(self.term, submission)
        return Contents(digest, digest_of(digest, [ascii(str(file.path)) for file in upload.found]),
                        {part_id: work for part_id, work in works.items() if work.is_handed_in},
                        [part_id for part_id in begun
                         if not lent.issuperset(self.course.rubrics[part_id].files)],
                        listing._replace(names=frozenset(map(plain, listing.names))),
                        not submission.problem,
                        [plain(file.path.name, 100) for file in upload.found
                         if not meant_as(file.path, self.expected)][:NAMES_TOLD])
