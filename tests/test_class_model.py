"""Any series of decisions, edits, undos and hand-ins gives the total that a plain model gives."""
import csv
import io
import json
import re
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from class_harness import HEADER
from harness import zipped
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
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
VALUES = {"mark": range(6), "set": range(5, 16), "bonus": [1, 2], "extend": [1, 2],
          "points": range(-3, 4)}
STEPS = 30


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
    """Return the total, and whether it awaits review, by the rules of docs/review.md."""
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


class Term:
    """A copy of the results folder and a model of it. Each step changes both."""

    def __init__(self, desk, work, chance):
        self.folder, self.course = Path(tempfile.mkdtemp(dir=desk.folder)), load_course(desk.course)
        self.out = shutil.copytree(desk.out, self.folder / "out")
        self.work, self.choose = dict(work), chance.choice
        self.entries, self.wordings, self.runs = [], {"Idle": [-1], "Vague": [-2]}, 0
        self.start_review()

    def start_review(self):
        self.session = Session(Folder(self.out))
        self.client = create_app(self.session, "token").test_client()

    def run(self, path, *adjust):
        self.runs += 1
        self.session.close()
        grade_class(self.course, ClassRequest(path, self.out, ["y"], None, None, list(adjust), 1,
                                              None, False), lambda students, _: students)
        self.start_review()

    def get(self, path):
        with self.client.get(f"/token/{path}") as reply:
            return reply.text

    def panel(self, who):
        return self.get(f"panel?student={NAMES.index(who) + 1}")

    def post(self, who, **fields):
        form = fields_in(self.panel(who), part="y")[0] | fields
        reply = self.client.post("/token/decisions", json=form)
        assert reply.status_code == 200, reply.text

    def press(self, entry, action):
        self.post(entry.student,
                  **fields_in(self.panel(entry.student), action=action, target=entry.id)[0])

    def note(self, who, kind, value, line=""):
        newest = fields_in(self.panel(who), part="y")[0]["seen"][-1]
        self.entries.append(Entry(newest, who, kind, value, *self.work[who], line))

    def standing(self, who):
        return [each for each in self.entries if each.student == who and not each.is_undone]

    def decide(self, who):
        kind, reason = self.choose(list(VALUES)), f"Why {len(self.entries)}"
        value = self.choose(VALUES[kind])
        text = f"{value} days" if kind == "extend" else str(value)
        if self.choose(["file", "form", "form"]) == "file":
            cells = {"mark": "y.essay,", "points": "y,"}.get(kind, f"y,{kind} ")
            (self.folder / "adjust.csv").write_text(f"{HEADER}{who},{cells}{text},{reason}\n")
            self.run(None, self.folder / "adjust.csv")
        else:
            self.post(who, action="decide", kind=kind, points=text, reason=reason,
                      criterion="essay" if kind == "mark" else "")
        self.note(who, kind, value)

    def excuse_for_a_while(self, who):
        self.post(who, action="decide", kind="excuse", reason="Ill")
        self.note(who, "excuse", None)
        self.check(who)
        self.press(self.entries.pop(), "undo")

    def comment(self, who):
        reason, wordings = self.choose(list(self.wordings.items()))
        if not any(each.value is wordings and each.student == who for each in self.entries):
            for number, line in list(enumerate(self.work[who][0].splitlines(), 1))[1:3]:
                self.post(who, action="comment", reason=reason, points=str(wordings[-1]),
                          file="sums.py", line=number)
                self.note(who, "comment", wordings, line)

    def edit_or_undo_the_edit(self, who):
        if used := json.loads(self.get("comments")):
            comment, points = self.choose(used), self.choose([0, -1, -3, 1])
            if comment["edit"] and self.choose([True, False]):
                self.post(who, action="undo", target=comment["edit"])
                self.wordings[comment["reason"]].pop()
            else:
                self.post(who, action="edit", comment=comment["id"], replaces=comment["edit"],
                          reason=comment["reason"], points=str(points))
                self.wordings[comment["reason"]].append(points)

    def undo_or_redo(self, who):
        if self.entries:
            entry = self.choose(self.entries)
            self.press(entry, "redo" if entry.is_undone else "undo")
            entry.is_undone = not entry.is_undone

    def keep(self, who):
        for entry in self.standing(who):
            if entry.kind == "comment" and not entry.is_current(*self.work[who]):
                self.press(entry, "keep")
                entry.code, entry.essay = self.work[who]

    def hand_in(self, who):
        self.work[who] = self.choose(list(WORKS)), self.choose(ESSAYS)
        self.run(download(self.folder, self.work, self.runs + 1))

    def check(self, who):
        """Compare the model's total with the pages' and the tables'."""
        total, awaits = expected(self.standing(who), *self.work[who])
        number, text = str(NAMES.index(who) + 1), "" if total is None else f"{total:g}"
        row, = (each for each in csv.DictReader(io.StringIO(self.get("gradebook.csv")))
                if each["id"] == number)
        assert (row["total"], row["status"] == "awaiting review") == (text, awaits)
        upload = {row[0]: row[-1] for row in csv.reader(io.StringIO(self.get("upload.csv")))}
        assert upload.get(number, "") == ("" if awaits else text)
        assert re.search(rf'(?s)<tr data-id="{number}".*?total">([\d.]*)', self.get(""))[1] == text
        for page in (self.panel(who), (self.out / f"reports/{number}.html").read_text("utf-8")):
            assert page.partition('class="score">')[2].startswith(f"{text or 'Excused'}<")


def test_totals_follow_the_model(desk):
    desk.set_policy("# due = 2027-03-01", "due = 2026-03-01")
    # Other students hand in each work that can come, so that no later run has any to grade.
    works = [(code, essay) for code in WORKS for essay in ESSAYS]
    work = dict.fromkeys(NAMES, works[0]) | {f"student-{n}": each for n, each in enumerate(works)}
    desk.grade(download(desk.folder, work, 0), "--part", "y", "--roster",
               desk.file("roster.csv", "id,name\n1,owl\n2,fox\n"))

    # Even choices meet more of the rules in a few runs than ones that start simple and shrink.
    @settings(max_examples=6, derandomize=True, database=None, deadline=None,
              phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(st.randoms(use_true_random=True))
    def follow(chance):
        term = Term(desk, work, chance)
        steps = {term.decide: 8, term.comment: 3, term.edit_or_undo_the_edit: 3, term.keep: 3,
                 term.undo_or_redo: 3, term.hand_in: 2, term.excuse_for_a_while: 1}
        for step in chance.choices(list(steps), list(steps.values()), k=STEPS):
            step(who := chance.choice(["owl", *NAMES]))
            term.check(who)
        for who in NAMES:
            term.check(who)
        term.session.close()

    follow()
