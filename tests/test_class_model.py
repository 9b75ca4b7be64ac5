"""Any series of decisions, edits, undos and hand-ins gives the total that a plain model gives."""
import csv
import io
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from bs4 import BeautifulSoup
from class_harness import HEADER, Desk
from harness import zipped
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (RuleBasedStateMachine, initialize, invariant, precondition, rule,
                                 run_state_machine_as_test)
from review_harness import fields_in

from grader.batch.request import ClassRequest
from grader.batch.run import grade_class
from grader.course import load_course
from grader.gradebook.folder import Folder
from grader.review.server import create_app
from grader.review.session import Session

LIKE_LINES = "def double(n):\n    n = +n\n    n = +n\n"
WORKS = {LIKE_LINES + "    return 2 * n\n": 10, LIKE_LINES + "    return 2 * abs(n)\n": 6,
         "def double(n):\n    return n + n\n": 10}  # With what each earns, of 10.
ESSAYS = ["One.", "Two."]
NAMES = ["owl", "fox"]
DAYS_LATE, MOST = 2, 15
students, picks = st.sampled_from(NAMES), st.integers(0, 11)


@dataclass(eq=False)
class Entry:
    """A decision, as a marker would note it on paper."""

    id: str
    student: str
    kind: str
    value: object  # For a comment, its wordings: one list for all who have it.
    code: str  # The work that was read.
    essay: str
    line: str = ""  # The one that a comment was made on.
    is_undone: bool = False

    def is_current(self, code, essay):
        """A comment on a line is about its file alone, until it is kept without that line."""
        return self.code == code and (self.essay == essay or self.line in code.splitlines())


def expected(entries, code, essay):
    """Return the total, and whether it awaits review, by the rules of docs/decisions.md."""
    def of(kind):
        return [each for each in entries if each.kind == kind]

    if of("excuse"):
        return None, False
    late = 1.5 * max(0, DAYS_LATE - max((each.value for each in of("extend")), default=0))
    is_marked = bool(of("mark")) and of("mark")[-1].essay == essay
    score, counted = WORKS[code] + (of("mark")[-1].value if is_marked else 0) - late, entries
    awaits = not is_marked
    for last in of("set")[-1:]:
        if last.is_current(code, essay):
            score, counted, awaits = last.value, entries[entries.index(last):], False
        else:
            awaits = True
    for each in counted:
        if each.kind == "points":
            score += each.value
        elif each.kind == "comment" and each.is_current(code, essay):
            score += each.value[-1]
        elif each.kind == "comment" and each.value[-1]:
            awaits = True
    return max(0, min(MOST, score) + sum(each.value for each in of("bonus"))), awaits


def download(folder, work, minute):
    """Write a download from Brightspace, in which all work is late."""
    path = folder / "download.zip"
    path.write_bytes(zipped({
        f"{number}-9 - {who} - Mar 3, 2026 10{minute:02} AM/{name}": text
        for number, (who, files) in enumerate(work.items(), 1)
        for name, text in zip(("sums.py", "essay.md"), files)}))
    return path


class Term(RuleBasedStateMachine):
    def __init__(self, desk, course, work):
        super().__init__()
        self.folder, self.course = Path(tempfile.mkdtemp(dir=desk.folder)), course
        self.out = shutil.copytree(desk.out, self.folder / "out")
        self.work, self.entries, self.wordings, self.runs = dict(work), [], {}, 0
        self.start_review()

    def teardown(self):
        self.session.close()

    def start_review(self):
        self.session = Session(Folder(self.out))
        self.client = create_app(self.session, "token").test_client()

    def run(self, path=None, *adjust):
        self.runs += 1
        self.session.close()
        grade_class(self.course, ClassRequest(path, self.out, ["y"], None, None, list(adjust), 1,
                                              None, False), lambda students, _: students)
        self.start_review()

    def get(self, path):
        with self.client.get(f"/token/{path}", base_url="http://127.0.0.1") as reply:
            return reply.text

    def panel(self, who):
        return self.get(f"panel?student={NAMES.index(who) + 1}")

    def post(self, who, **fields):
        form = fields_in(self.panel(who), part="y")[0] | fields
        reply = self.client.post("/token/decisions", json=form, base_url="http://127.0.0.1")
        assert reply.status_code == 200, reply.text

    def note(self, who, kind, value, line=""):
        newest = fields_in(self.panel(who), part="y")[0]["seen"][-1]
        self.entries.append(Entry(newest, who, kind, value, *self.work[who], line))

    @initialize()
    def comment_on_like_lines(self):
        for line in (2, 3):
            self.comment("owl", 0, line)

    @rule(who=students, is_a_row=st.booleans(), decision=st.one_of(
        st.tuples(st.sampled_from(["mark", "set"]), st.integers(0, 5)),
        st.tuples(st.sampled_from(["bonus", "extend"]), st.integers(1, 2)),
        st.tuples(st.just("points"), st.integers(-9, 9)), st.just(("excuse", ""))))
    def decide(self, who, is_a_row, decision):
        kind, value = decision
        text, reason = f"{value} days" if kind == "extend" else str(value), len(self.entries)
        if is_a_row:
            cells = {"mark": "y.essay,", "points": "y,"}.get(kind, f"y,{kind} ")
            (self.folder / "adjust.csv").write_text(f"{HEADER}{who},{cells}{text},Why {reason}\n")
            self.run(None, self.folder / "adjust.csv")
        else:
            self.post(who, action="decide", kind=kind, points=text, reason=f"Why {reason}",
                      criterion="essay" if kind == "mark" else "")
        self.note(who, kind, value)

    @rule(who=students, number=st.integers(0, 1), line=st.integers(1, 2))
    def comment(self, who, number, line):
        wordings = self.wordings.setdefault(number, [-1 - number])
        if line == 3 or not any(each.value is wordings and each.student == who
                                for each in self.entries):
            self.post(who, action="comment", reason=f"Comment {number}", points=str(wordings[-1]),
                      file="sums.py", line=line)
            self.note(who, "comment", wordings, self.work[who][0].splitlines()[line - 1])

    @rule(number=st.integers(0, 1), points=st.none() | st.integers(-5, 1))
    def edit_or_undo_the_edit(self, number, points):
        with self.client.get("/token/comments", base_url="http://127.0.0.1") as reply:
            used = [each for each in reply.json if each["reason"] == f"Comment {number}"]
        if used and points is not None:
            self.post("owl", action="edit", comment=used[0]["id"], replaces=used[0]["edit"],
                      reason=used[0]["reason"], points=str(points))
            self.wordings[number].append(points)
        elif used and used[0]["edit"]:
            self.post("owl", action="undo", target=used[0]["edit"])
            self.wordings[number].pop()

    @rule(pick=picks)
    def undo_or_redo(self, pick):
        entry = self.entries[-1 - pick % len(self.entries)]
        self.post(entry.student, **fields_in(self.panel(entry.student), target=entry.id,
                                             action="redo" if entry.is_undone else "undo")[0])
        entry.is_undone = not entry.is_undone

    @precondition(lambda self: self.outdated())
    @rule(pick=picks)
    def keep(self, pick):
        entry = self.outdated()[pick % len(self.outdated())]
        self.post(entry.student,
                  **fields_in(self.panel(entry.student), action="keep", target=entry.id)[0])
        entry.code, entry.essay = self.work[entry.student]

    def outdated(self):
        return [each for each in self.entries if each.kind == "comment" and not each.is_undone
                and not each.is_current(*self.work[each.student])]

    @rule(who=students, code=st.sampled_from(list(WORKS)), essay=st.sampled_from(ESSAYS))
    def hand_in(self, who, code, essay):
        self.work[who] = code, essay
        self.run(download(self.folder, self.work, self.runs + 1))

    @invariant()
    def everything_shows_the_models_total(self):
        table = BeautifulSoup(self.get(""), "html.parser")
        rows = list(csv.DictReader(io.StringIO(self.get("gradebook.csv"))))
        upload = {row[0]: row[-1] for row in csv.reader(io.StringIO(self.get("upload.csv")))}
        for number, who in enumerate(NAMES, 1):
            total, awaits = expected([each for each in self.entries if each.student == who
                                      and not each.is_undone], *self.work[who])
            text = "" if total is None else f"{total:g}"
            row, = (each for each in rows if each["id"] == str(number))
            assert (row["total"], row["status"] == "awaiting review") == (text, awaits)
            assert upload.get(str(number), "") == ("" if awaits else text)
            assert table.select_one(f"[data-id='{number}'] .total").contents[0].strip() == text
            for page in (self.panel(who), (self.out / f"reports/{number}.html").read_text("utf-8")):
                assert page.partition('class="score">')[2].startswith(f"{text or 'Excused'}<")


def test_totals_follow_the_model(tmp_path):
    desk = Desk(tmp_path)
    desk.set_policy("# due = 2027-03-01", "due = 2026-03-01")
    # Other students hand in each work that can come, so that no later run has any to grade.
    works = [(code, essay) for code in WORKS for essay in ESSAYS]
    work = dict.fromkeys(NAMES, works[0]) | {f"student-{n}": each for n, each in enumerate(works)}
    desk.grade(download(tmp_path, work, 0), "--part", "y", "--roster",
               desk.file("roster.csv", "id,name\n1,owl\n2,fox\n"))
    course = load_course(desk.course)
    run_state_machine_as_test(lambda: Term(desk, course, work), settings=settings(
        max_examples=8, stateful_step_count=15, derandomize=True, database=None, deadline=None,
        suppress_health_check=list(HealthCheck), phases=[Phase.generate]))  # Shrinking is slow.
