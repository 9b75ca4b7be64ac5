"""Reads a results folder of release 0.1.0, which held one run. Its totals stay as they were."""
import csv
import html
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from grader.course import Course
from grader.errors import UsageError
from grader.gradebook.adjustment_rows import read_rows, row_digest
from grader.gradebook.adjustments import Adjustments
from grader.gradebook.decisions import Bonus, Mark, Points
from grader.gradebook.decisions.ruling import is_awaited
from grader.gradebook.decisions.scores import Scored, is_bonus
from grader.gradebook.digests import digest_of
from grader.gradebook.folder import GRADEBOOK, HISTORY, LOG, REPORTS, UPLOAD, Folder
from grader.gradebook.gradebook import Gradebook
from grader.gradebook.identity import claim_folder
from grader.gradebook.records import Assignment, Attempt, PartResult, PartRules, Student, Work
from grader.gradebook.releases.v0_2 import OLD_UPLOADS
from grader.gradebook.work import keep_work
from grader.lms.base import Column, Roster
from grader.lms.columns import column_at, places_like, title_of
from grader.lms.known import FOLDERS
from grader.lms.roster import parse_roster
from grader.lms.sheets import number_in, read_text
from grader.lms.text import id_key, label_of
from grader.read.submission import Submission
from grader.record import Part, Report
from grader.score.points import gates_pass

ADJUSTMENTS = "kept/adjust.csv"  # A copy of the one file that it took, of any name.
SHOWN_FILE = re.compile(r'<details open data-name="([^"]*)">.*?</summary>\s*'
                        r'(?:<div class="prose">(.*?)</div>|<pre class="\w+">\n(.*?)</pre>)\s*'
                        r'</details>', re.DOTALL)


def wrote(folder: Folder) -> bool:
    """Every later release has a history, and says in each report whether a part is excused."""
    report = next(folder.path.glob(f"{REPORTS}/*.json"), None)
    return bool(report and not (folder.has(LOG) or folder.has(HISTORY))
                and b'"excused":' not in report.read_bytes())


def take_in(gradebook: Gradebook, course: Course, is_renamed: bool) -> None:
    """Read the reports, which hold each penalty and adjustment just as it was counted."""
    rows, files = _old_rows(gradebook.folder.path / GRADEBOOK), _old_files(gradebook)
    names = {name for theirs in files.values() for name in theirs}
    decisions: list[Scored] = []
    for path in sorted(gradebook.folder.path.glob(f"{REPORTS}/*.json")):
        try:
            report = msgspec.json.decode(path.read_bytes(), type=Report)
        except (OSError, ValueError, msgspec.DecodeError) as error:
            raise UsageError(f"Cannot read {path} ({error}). Restore it from a backup, or else "
                             "move it away and grade that student's work again.") from None
        row = rows.get(path.stem) or rows.get(path.stem.rpartition("-")[0], {})
        student = _student(path, row, report)
        gradebook.students[student.key] = student
        submission = Submission(files=files.get(path.stem, {}))
        for part in report.parts:
            rubric = course.all_rubrics.get(part.id)
            if rubric and rubric.title != part.title and names.isdisjoint(rubric.files):
                rubric = None  # Another course's part with the same id.
            work = keep_work(gradebook.term, submission, rubric) if rubric else Work()
            work.is_handed_in = part.handed_in
            decisions += _take_out_decisions(student, part, work, path)
            gradebook.parts.setdefault(part.id, PartRules(
                blank=_blank(part), own_files=rubric.files if rubric else [],
                official=["official"], self_tests=["self_tests"]))
            if row.get("status") != "no submission":
                digest = digest_of(student.key, report)
                gradebook.term.save("result", f"{digest} {part.id}", PartResult(
                    part=part, problem=report.problem, notes=report.notes,
                    confined=report.confined))
                student.attempts[part.id] = [Attempt(
                    work=work, result=digest, first_failed_a_gate=not gates_pass(part),
                    source=student.key)]
    upload = read_text(gradebook.folder.path / UPLOAD) if gradebook.folder.has(UPLOAD) else ""
    _add_ids(gradebook.students.values(), upload)
    part_ids = sorted(gradebook.parts)
    gradebook.assignments.append(Assignment(part_ids=part_ids, title="", lms=FOLDERS.name))
    gradebook.term.save(OLD_UPLOADS, " ".join(part_ids), upload)
    gradebook.index()
    gradebook.add(decisions)
    for student in gradebook.students.values():
        gradebook.update(student)
    gradebook.changes.clear()
    gradebook.cache.run("DROP TABLE IF EXISTS kept")
    gradebook.notices.append(f"Read {len(gradebook.students)} students' grades from release 0.1.0.")
    claim_folder(gradebook, course, is_renamed)  # Another course could not read the adjustments.
    if gradebook.folder.has(ADJUSTMENTS):
        _add_ignored_rows(gradebook, course)


def column_in(gradebook: Gradebook, roster: Roster, points: float) -> Column | None:
    """Return the column that its totals went to, unless it may have picked that one by mistake.

    Only a roster can tell, so this alone waits for one. Unasked, that release took a column with
    the parts' points that was the only one, or the only empty one.
    """
    text = gradebook.term.load(OLD_UPLOADS, " ".join(gradebook.assignments[-1].part_ids), str)
    try:
        upload = parse_roster(Path(UPLOAD), text or "")
        columns = [column_at(roster, place, points) for place in roster.lms.grade_columns(roster)]
    except UsageError:  # There may be no upload, or it may have been edited.
        return None
    headers = upload.sheet.header
    last = max(place for place, header in enumerate(headers)
               if label_of(header) != "endoflineindicator")
    place = next(iter(upload.lms.grade_columns(upload)), last)
    header = headers[place]
    was_new = header.removesuffix(" Points Grade") == title_of(header)  # No LMS has added to it.
    same = places_like(Column(header, 0, None if was_new else place), roster)
    if column := next((each for each in columns if each.place in same), None):
        sent, held = _grades(upload, place), _grades(roster, column.place)
        was_imported = 2 * len(sent.items() & held.items()) > len(sent)
        has_rival = any(each != column and each.points == points and not _grades(roster, each.place)
                        for each in columns)
        if was_new or was_imported or column.points != points or has_rival and not held:
            return column
    elif was_new:
        return Column(header, points)
    if roster.lms.new_header:
        gradebook.notices.append(f"Release 0.1.0 put these totals in {header!r}, perhaps unasked. "
                                 "To go on using that column, name it with --column.")
    return None


def _grades(roster: Roster, place: int | None) -> dict[str, float]:
    return {id_key(person.id): grade for person in roster.people
            if (grade := number_in(person.cells[place or 0])) is not None}


def _add_ignored_rows(gradebook: Gradebook, course: Course) -> None:
    """It kept its adjustments, but ignored those for other parts than that run's."""
    # Its reports held these rows, whatever name each student goes by here.
    counted = {row for each in gradebook.decisions.values() for row in each.rows}
    rows = [row for row in read_rows(gradebook.folder.path / ADJUSTMENTS, course)
            if counted.isdisjoint(row.decision.rows)
            or gradebook.directory.find(row.decision.name, row.decision.part)]
    for row in rows:
        row.decision.source = ""
    Adjustments(gradebook, course, {}).add(rows)


def _student(path: Path, row: dict[str, str], report: Report) -> Student:
    page = path.with_suffix(".html")
    title = re.search("<title>Feedback for (.*)</title>",
                      page.read_text("utf-8", "replace") if page.exists() else "")
    name = html.unescape(title[1]) if title else row.get("student", path.stem)
    is_own_row = row and row["student"].lstrip("'") == name.lstrip("'")
    old_id = row["id"].lstrip("'") if is_own_row else name if row else path.stem
    # Nothing says whether the id lasts all term, so the name must bear it out.
    return Student(key=path.stem, name=name, id=old_id, file_name=path.stem, names=[name],
                   numbers={part.id: old_id for part in report.parts})


def _add_ids(students: Collection[Student], upload: str) -> None:
    """Let students answer to the roster's other ids, such as a login, as they did then."""
    counts = Counter(student.name for student in students)
    by_name = {student.name: student for student in students if counts[student.name] == 1}
    with suppress(UsageError):  # There may be no upload, or it may list nobody.
        for person in parse_roster(Path(UPLOAD), upload).people:
            if student := by_name.get(person.name):
                student.ids = person.lasting_ids


def _take_out_decisions(student: Student, part: Part, work: Work, path: Path) -> Iterator[Scored]:
    """Yield what staff had given, and leave the part as the grader made it."""
    given = []
    for criterion in part.criteria:
        check = criterion.checks[0] if criterion.checks else None
        if criterion.manual and check and not is_awaited(criterion) and not check.hint:
            given.append((criterion.id, criterion.score, check.message))
            criterion.score, criterion.passed = 0, False
            criterion.checks = [replace(check, score=0, passed=False, status="pending", message="")]
    given += [("", each.points, each.reason) for each in part.adjustments]
    part.adjustments = []
    when = datetime.fromtimestamp(path.stat().st_mtime, timezone.utc)
    for place, (name, points, reason) in enumerate(given):
        common: dict[str, Any] = dict(
            id=digest_of(student.key, part.id, place, points, reason)[:32], who="unknown",
            when=when + timedelta(microseconds=place), student=student.key, name=student.name,
            part=part.id, points=points, reason=reason, version=work.version_of(name))
        plain_points = Points(gate_failed=not gates_pass(part), **common)
        decision: Scored = Mark(criterion=name, **common) if name else plain_points
        # That release took a row with no criterion for a mark, and the other way round.
        forms = [decision, plain_points, *(Mark(criterion=each.id, **common)
                                           for each in part.criteria
                                           if each.manual and not part.handed_in)]
        if not name and points > 0 and (part.score > part.max_score or is_bonus(reason)):
            decision = Bonus(**common)
        decision.rows = sorted({row_digest(each, reason) for each in forms})
        yield decision


def _blank(part: Part) -> Part:
    return Part(id=part.id, title=part.title, score=0, max_score=part.max_score, handed_in=False,
                criteria=[replace(criterion, passed=False, score=0, checks=[])
                          for criterion in part.criteria])


def _old_rows(path: Path) -> dict[str, dict[str, str]]:
    """Return the rows by the name of their report. The file may have been edited, or deleted."""
    lines = path.read_text("utf-8-sig", "replace").splitlines(True) if path.exists() else []
    return {re.sub(r"[^\w@.-]", "_", row["id"].lstrip("'")).strip(".-")[:50] or "_": row
            for row in csv.DictReader(lines, restval="") if row.keys() >= {"student", "id"}}


def _old_files(gradebook: Gradebook) -> dict[str, dict[str, bytes]]:
    """Return each student's files. Only their panel of the class page says which are theirs."""
    from markdown_it import MarkdownIt

    if not gradebook.cache.all("SELECT 1 FROM sqlite_master WHERE name = 'kept'"):
        return {}
    # These are that release's settings, whatever today's pages use.
    markdown = MarkdownIt("js-default").disable(["link", "image", "autolink", "reference"])
    by_look = {}
    for value, in gradebook.cache.run("SELECT value FROM kept WHERE shelf = 'files'"):
        files = msgspec.json.decode(value)
        look = [(name, markdown.render(text) if name.endswith(".md") else text)
                for name, text in files.items()]
        by_look[digest_of(look)] = {name: text.encode() for name, text in files.items()}
    return {name: by_look.get(digest_of([
        (html.unescape(file), prose or html.unescape(code))
        for file, prose, code in SHOWN_FILE.findall(panel.decode())]), {})
        for name, panel in gradebook.cache.run("SELECT key, value FROM kept WHERE shelf = 'panel'")}
