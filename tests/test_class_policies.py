"""Adjustments, marks by hand, and the penalties for lateness and for many submissions."""
import pytest
from class_harness import HALF_RIGHT, HEADER, RIGHT, TWO, WRONG, column
from harness import edit, zipped

MARKUP = "<img src=x> ![a](b.png)"
DUE = ("# due = 2027-03-01T23:59:00-05:00", "due = 2026-03-01T23:59:00-05:00")


def test_adjustments_reach_the_student_and_survive_a_regrade(desk):
    path = desk.download(TWO, "folder")
    adjust = desk.file("adjust.csv", "Reason;Points;Part;Student\r\nNeat <b>work;+1,5;X;Student-B"
                                     "\r\n\r\nCopied;\N{MINUS SIGN}12;x;student-a\r\n")
    assert column(desk.grade(path, "--adjust", adjust)) == {"student-a": "0", "student-b": "7.5"}
    assert "Neat &lt;b&gt;work" in desk.page("reports/student-b.html")
    (path / "student-b/sums.py").write_text(WRONG)
    assert column(desk.grade(path)) == {"student-a": "0", "student-b": "1.5"}
    assert "which still counts" in desk.gradebook()["student-b"]["notes"]
    assert desk.grade(path, "--adjust", desk.file("none.csv", HEADER))["student-a"]["total"] == "0"
    assert "Graded now: 0." in desk.screen


def test_a_bad_adjustment_stops_the_run_before_it_starts(desk):
    path = desk.download(TWO)
    for row, message in {"student-z,x,1,Why": "line 2: there is no student 'student-z'",
                         "student-a,q,1,Why": "there is no part 'q'",
                         "student-a,x,nan,Why": "the points are 'nan'",
                         'student-a,x,"1,000",Why': "the points are '1,000'",
                         "student-a,x,1,5,Why": "more cells than columns",
                         "student-a,x,1,": "give a reason",
                         "student-a,y.essay,6,Why": "y.essay is out of 5"}.items():
        assert message in desk.refusal(path, "--adjust", desk.file("adjust.csv", HEADER + row),
                                       "--roster", desk.file("roster.csv", "id\nstudent-a\n"))
    assert not desk.out.exists()


def test_an_essay_awaits_review_until_it_is_marked(desk):
    path = desk.download({f"{who}/{name}": text for who in ("owl", "fox", "hare")
                          for name, text in {"sums.py": RIGHT,
                                             "essay.md": f"*By {who}* {MARKUP}"}.items()})
    roster = desk.file("roster.csv", "username\nowl\nfox\nhare\n")
    adjust = desk.file("adjust.csv", HEADER + "owl,y.essay,4,Well put\nfox,y,-1,Untidy\n"
                                              "hare,y,1,Bonus\nhare,y.essay,0,Off the topic\n")
    rows = desk.grade(path, "--part", "y", "--roster", roster, "--adjust", adjust)
    assert column(rows, "status") == {"owl": "graded", "fox": "awaiting review", "hare": "graded"}
    assert column(rows, "y.essay") == {"owl": "4", "fox": "", "hare": "0"}
    assert desk.table("upload.csv")[1:] == [["hare", "11"], ["owl", "14"]]
    assert "<em>By fox</em> &lt;img src=x&gt; ![a](b.png)" in desk.page("index.html")
    assert "awaiting review" in desk.page("reports/fox.html")
    assert "awaiting review" not in desk.page("reports/owl.html").lower()
    assert "Well put" in desk.page("reports/owl.html")


def test_submissions_are_counted_for_each_part(desk):
    desk.set_policy("free = 10", "free = 2")
    files = {f"1-9 - Student A - Mar {day}, 2026 120 PM/sums.py": RIGHT for day in range(1, 5)}
    files["1-9 - Student A - Mar 4, 2026 120 PM/essay.md"] = "At last."
    row = desk.grade(desk.download(files), "--part", "x", "--part", "y")["1"]
    assert (row["x.penalty"], row["x.total"], row["y.penalty"]) == ("4", "6", "0")


def test_parts_that_were_handed_in_separately_all_count(desk):
    desk.set_policy(*DUE)
    edit(desk.course / "assignment/x/rubric.toml", '["sums.py"]', '["sums.py", "notes.md"]')
    first, second = (f"1-9 - Student A - Mar {day}, 2026 120 PM/" for day in (1, 2))
    path = desk.download({first + "sums.py": HALF_RIGHT, first + "notes.md": "Noted.",
                          second + "sums.py": RIGHT, second + "essay.md": "An essay."})
    for graded_now in (1, 0):
        row = desk.grade(path, "--part", "x", "--part", "y")["1"]
        assert (row["x.total"], row["y.total"]) == ("6", "8.5")  # Only y came a day late.
        assert f"Graded now: {graded_now}." in desk.screen
        assert "Part x is from an earlier attempt" in desk.page("reports/1.html")
        assert "Noted." in desk.page("index.html")


def test_points_that_make_up_for_a_gate_do_not_swell_what_mending_it_would_earn(desk):
    path = desk.download({"student-a/sums.py": RIGHT + "x=1\n", "student-b/sums.py": RIGHT})
    desk.grade(path, "--adjust", desk.file("adjust.csv", HEADER + "student-a,x,10,Style waived"))
    part, = desk.report("student-a")["parts"]
    assert part["score"] == part["score_with_gates_mended"] == 10


def test_late_work_loses_a_share_for_each_day_begun(desk):
    times = {1: "Mar 1, 2026 1159 PM", 2: "Mar 2, 2026 1205 AM", 3: "Mar 3, 2026 100 AM",
             4: "Mar 3, 2026 100 AM", 5: "Apr 3, 2026 100 AM"}
    path = desk.download({f"{number}-9 - Student {number} - {time}/sums.py": RIGHT
                          for number, time in times.items()})
    assert set(column(desk.grade(path)).values()) == {"10"}
    desk.set_policy(*DUE)
    desk.set_policy("max_percent = 100", "max_percent = 50")
    desk.set_policy('# "student-a" = 2027-03-04', '"Student 4" = 2026-03-04')
    assert column(desk.grade(path)) == {"1": "10", "2": "9", "3": "8", "4": "10", "5": "5"}
    assert "Graded now: 0." in desk.screen
    desk.set_policy("grace_minutes = 0", "grace_minutes = 10")
    assert desk.grade(path)["2"]["total"] == "10"
    desk.set_policy("Student 4", "Student 6")
    assert desk.grade(path)["4"]["total"] == "8" and "yet: Student 6" in desk.screen


def test_canvas_shows_only_that_work_was_late(desk):
    desk.set_policy(*DUE)
    path = desk.download({"a_1001_501_sums.py": RIGHT, "b_LATE_1002_502_sums.py": RIGHT})
    assert column(desk.grade(path)) == {"1001": "10", "1002": "9"}
    assert "shows no times" in desk.screen


USES_HELPER = "from helper import FACTOR\n\n\ndef double(n):\n    return FACTOR * n\n"
HELPER, NOTES = {"helper.py": "FACTOR = 2\n"}, {"notes.md": "Noted."}
WHOLE = {"sums.py": USES_HELPER} | NOTES
# By student: the uploads, by day and minute, and then the points, submissions and late penalty.
UPLOADS = {
    "singly": ({(1, 1): HELPER, (1, 2): {"sums.py": USES_HELPER}, (1, 3): NOTES}, (10, 1, 0)),
    "slowly": ({(1, 1): {"sums.py": RIGHT}, (2, 1): NOTES}, (10, 1, 1)),
    "mended": ({(1, 1): {"sums.py": WRONG} | NOTES, (3, 1): {"Sums (1).py": RIGHT}}, (10, 2, 2)),
    "resent": ({(1, 1): WHOLE | HELPER, (1, 2): NOTES, (1, 3): {"sums.py": USES_HELPER}},
               (10, 2, 0)),
    "dropped": ({(1, 1): WHOLE | HELPER, (1, 2): WHOLE, (1, 3): NOTES}, (0, 3, 0)),
    "zipped": ({(1, 1): {"work.zip": zipped(WHOLE | {"helper.py": "FACTOR = 3\n"})},
                (1, 2): HELPER}, (10, 2, 0)),
    "commented": ({(1, 1): WHOLE | HELPER, (5, 1): {"sorry.pdf": ""}}, (10, 1, 0)),
}


@pytest.mark.parametrize("layout", [
    "{number}-9 - {who} - Mar {day}, 2026 10{minute:02} AM/{name}",
    "Lab_{who}_attempt_2026-03-0{day}-10-{minute:02}-00_{name}"])
def test_files_that_were_uploaded_one_at_a_time(desk, layout):
    desk.set_policy(*DUE)
    desk.set_policy("free = 10", "free = 0")
    edit(desk.course / "assignment/x/rubric.toml", '["sums.py"]', '["sums.py", "notes.md"]')
    path = desk.download({
        layout.format(number=number, who=who, day=day, minute=minute, name=name): content
        for number, (who, (uploads, _)) in enumerate(UPLOADS.items())
        for (day, minute), files in uploads.items() for name, content in files.items()})
    for graded_now in (len(UPLOADS), 0):
        assert {row["student"]: (int(row["x.official"]), int(row["x.penalty"]) / 2,
                                 int(row["x.late"])) for row in desk.grade(path).values()} == {
            who: expected for who, (_, expected) in UPLOADS.items()}
        assert f"Graded now: {graded_now}." in desk.screen
