"""A results folder over several weeks: what it keeps, whom it knows, and what goes back."""
import io
import zipfile

import pytest
from class_harness import HALF_RIGHT, HEADER, RIGHT, WRONG, column, write
from harness import edit, slm, zipped
from review_harness import Review

NAMES = ["owl", "fox", "hare"]


def canvas(desk, week, work):
    files = {f"{who}_{1001 + NAMES.index(who)}_{week}000{place}_{name}": text
             for who, theirs in work.items() for place, (name, text) in enumerate(theirs.items())}
    roster = "Student,ID,Section,Lab X (7),Lab Y (8)\nPoints Possible,,,10,15\n" + "".join(
        f"{who},{1001 + place},One,,\n" for place, who in enumerate(NAMES))
    return desk.download(files), "--roster", desk.file("roster.csv", roster)


def moodle(desk, week, work, times=None):
    """The second assignment gives each student the number that another had in the first."""
    numbers = {who: 3001 + (place + (week == 2)) % 3 for place, who in enumerate(NAMES)}
    files = {f"{who}_{numbers[who]}_assignsubmission_file/{name}": text
             for who, theirs in work.items() for name, text in theirs.items()}
    roster = ("Identifier,Full name,Email address,Grade,Maximum Grade,Last modified (submission),"
              "Feedback comments\n") + "".join(
        f"Participant {numbers[who]},{who},{who}@example.edu,,{15 if week == 2 else 10},"
        f"\"{(times or {}).get(who, '-')}\",\n" for who in NAMES)
    return desk.download(files), "--roster", desk.file("roster.csv", roster)


def totals(rows):
    return {row["student"]: row["total"] for row in rows.values()}


def feedback(desk):
    with zipfile.ZipFile(desk.out / "feedback.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize("lms, first, second", [(canvas, "Lab X", "Lab Y"),
                                                (moodle, "Grade", "Grade")])
def test_a_term(desk, lms, first, second):
    desk.set_policy('parts = ["x"]', 'parts = ["x", "y"]')
    check = desk.course / "checks/x/hidden.py"
    edit(check, "== 2 *", "== -2 *")
    rows = desk.grade(*lms(desk, 1, {"owl": {"sums.py": RIGHT}, "fox": {"sums.py": HALF_RIGHT}}),
                      "--column", first)
    assert totals(rows) == {"owl": "6", "fox": "10", "hare": "0"}
    assert "y.total" not in desk.table("gradebook.csv")[0]

    essays = {who: {"sums.py": RIGHT, "essay.md": f"By {who}."} for who in NAMES}
    desk.grade(*lms(desk, 2, essays), "--column", second)
    one = desk.file("one.csv", HEADER + "owl,y.essay,5,Clear\nfox,y.essay,3,Thin\n")
    two = desk.file("two.csv", HEADER + "hare,y.essay,4,Good\nfox,x,-1,Untidy\n")
    rows = desk.grade(*lms(desk, 2, essays), "--adjust", one, "--adjust", two)
    assert totals(rows) == {"owl": "21", "fox": "22", "hare": "14"}
    assert "--part x" in desk.screen
    place = 3 if lms is moodle else -1
    assert [row[place] for row in desk.table("upload.csv")[-3:]] == ["13", "14", "15"]

    edit(check, "== -2 *", "== 2 *")
    rows = desk.grade(*lms(desk, 3, {"hare": {"sums.py": RIGHT}}), "--adjust", two)
    assert totals(rows) == {"owl": "25", "fox": "18", "hare": "24"}
    assert "21 -> 25. Part x, 6 -> 10: graded again" in desk.screen
    upload = desk.table("upload.csv")
    assert upload[0][place].startswith(first)
    assert [row[place] for row in upload[-3:]] == ["5", "10", "10"]
    assert [row[3:5] for row in desk.table("history.csv") if row[1] == "fox"] == [
        ["", "10"], ["10", "20"], ["20", "22"], ["22", "18"]]

    (desk.out / "kept/results.sqlite").unlink()
    (desk.out / "gradebook.csv").unlink()
    assert slm("class", "--out", desk.out, "--part", "y", cwd=desk.course).returncode == 0
    assert desk.gradebook() == rows and desk.table("upload.csv")[0][place].startswith(second)


def test_an_old_download_does_not_replace_newer_work(desk):
    for week, code in ((1, WRONG), (2, RIGHT), (1, WRONG)):
        rows = desk.grade(*canvas(desk, week, {"owl": {"sums.py": code}}))
    assert rows["1001"]["total"] == "10" and "newer work" in desk.screen


@pytest.mark.parametrize("layout", ["{who}_{n}_assignsubmission_file/", "lab{week}-{who}/",
                                    "{n}-{week} - {who} - Mar 1, 2026 120 PM/"])
def test_a_student_is_one_person_without_a_roster(desk, layout):
    for week, part in enumerate("xy"):
        rows = desk.grade(desk.download({
            layout.format(who=who, n=11 + (place + week) % 2, week=week) + name: text
            for place, (who, code) in enumerate({"owl": RIGHT, "fox": HALF_RIGHT}.items())
            for name, text in {"sums.py": code, "essay.md": "Words."}.items()}), "--part", part)
    assert list(column(rows).values()) == ["12", "20"]


def test_each_part_has_its_deadline_on_the_zones_clock(desk):
    desk.set_policy('# time_zone = "America/New_York"', 'time_zone = "Europe/Berlin"')
    desk.set_policy("# [late.parts.b]", "[late.parts.x]\ndue = 2026-10-24T23:59:00\n#")
    work = dict.fromkeys(NAMES, {"sums.py": RIGHT})
    args = moodle(desk, 1, work, {"owl": "Sunday, 25 October 2026, 11:30 PM",  # 25 hours long.
                                  "fox": "Tuesday, October 27, 2026, 9:00 AM",
                                  "hare": "Saturday, 24 October 2026, 23:59"})
    assert totals(desk.grade(*args)) == {"owl": "9", "fox": "7", "hare": "10"}
    adjust = desk.file("adjust.csv", HEADER + "owl,x,extension 2026-10-25,Ill\n"
                                              "fox,x,extend 2 days,Away\nwren,x,extend 1 day,New\n")
    assert totals(desk.grade(args[0], "--adjust", adjust)) == {"owl": "10", "fox": "9",
                                                               "hare": "10"}
    assert "wren" in desk.screen
    assert "cannot be sure" in desk.refusal(*moodle(desk, 1, work, {"owl": "03/04/2026 10:00"}))


def test_next_weeks_deadline_leaves_last_weeks_penalty(desk):
    desk.set_policy("# due = 2027-03-01", "due = 2026-03-01")
    desk.grade(desk.download({"1-9 - A - Mar 2, 2026 120 PM/sums.py": RIGHT}))
    desk.set_policy("due = 2026-03-01", "due = 2026-03-20")
    path = desk.download({f"1-8 - A - Mar 19, 2026 120 PM/{name}": RIGHT
                          for name in ("sums.py", "essay.md")})
    assert desk.grade(path, "--part", "y")["1"]["total"] == "19"


def test_a_kept_deadline_keeps_its_offset(desk):
    desk.set_policy("# due = 2027-03-01", "due = 2026-03-01")  # At 23:59, five hours behind UTC.
    first = desk.download({"1-9 - A - Mar 2, 2026 100 AM/sums.py": RIGHT})
    assert desk.grade(first)["1"]["x.total"] == "9"
    path = desk.download({f"1-8 - A - Mar 1, 2026 120 PM/{name}": RIGHT
                          for name in ("sums.py", "essay.md")})
    assert desk.grade(path, "--part", "y")["1"]["x.total"] == "9"


def test_a_review_and_a_rerun_rewrite_no_report_that_is_as_it_was(desk):
    desk.set_policy("# due = 2027-03-01", "due = 2026-03-01")
    desk.grade(*canvas(desk, 1, {"owl": {"sums.py": HALF_RIGHT}}),
               "--adjust", desk.file("adjust.csv", HEADER + "owl,x,extend 2 days,Away\n"))
    written = {path: path.stat().st_mtime_ns for path in desk.out.glob("reports/*")}
    with Review(desk.out, desk.course) as review:
        assert review.ask("gradebook.csv")[0] == 200
    assert slm("class", "--out", desk.out, cwd=desk.course).returncode == 0
    assert written and {path: path.stat().st_mtime_ns for path in written} == written


def test_canvas_feedback_is_of_the_kind_that_was_handed_in(desk):
    desk.grade(*canvas(desk, 1, {"owl": {"sums.py": HALF_RIGHT},
                                 "fox": {"work.zip": zipped({"sums.py": RIGHT})}}))
    files = feedback(desk)
    source = files.pop("owl_1001_10000_sums.py").decode()
    compile(source, "sums.py", "exec")
    assert source.startswith("# Score: 6/10") and source.endswith(HALF_RIGHT)
    assert "It doubles below zero" in source and "7919" not in source
    inner = zipfile.ZipFile(io.BytesIO(files.pop("fox_1002_10000_work.zip")))
    assert b"Feedback for fox" in inner.read("feedback.html") and not files


def test_a_canvas_student_who_sent_only_a_document_gets_one_back(desk):
    desk.grade(desk.download({"owl_1_11_sums.py": RIGHT, "fox_2_12_work.pdf": "%PDF-1.4",
                              "hare_3_13_work.docx": "", "wren_4_14_work.rtf": ""}))
    with zipfile.ZipFile(desk.out / "feedback.zip") as archive:
        assert archive.read("fox_2_12_work.pdf").startswith(b"%PDF")
        assert archive.read("wren_4_14_work.rtf").startswith(b"{\\rtf1")
        with zipfile.ZipFile(archive.open("hare_3_13_work.docx")) as document:
            assert b"not handed in" in document.read("word/document.xml")


def test_a_canvas_groups_file_has_nothing_of_one_member(desk):
    roster = desk.file("roster.csv", "Student,ID,Section,Group\nX,1001,One,Red\nY,1002,One,Red\n")
    desk.grade(desk.download({"red_1002_50002_sums.py": RIGHT}), "--roster", roster,
               "--adjust", desk.file("adjust.csv", HEADER + "X,x,excuse,In hospital\n"))
    content, = feedback(desk).values()
    assert b"hospital" not in content and b"10/10" in content
    assert [row[-1] for row in desk.table("upload.csv")[2:]] == ["EX", "10"]


def test_moodle_feedback_goes_to_this_assignments_numbers(desk):
    desk.grade(*moodle(desk, 1, {"owl": {"sums.py": HALF_RIGHT}}))
    comment = desk.table("upload.csv")[1][-1]
    assert "6/10" in comment and "7919" not in comment
    desk.grade(*moodle(desk, 2, {"owl": {"sums.py": RIGHT, "essay.md": "Words."}}), "--part", "y")
    (name, page), = feedback(desk).items()
    assert name == "owl_3002_assignsubmission_file/feedback.html" and b"Part x" not in page


def test_brightspace_feedback_has_the_downloads_folders(desk):
    first, second = "1-9 - A - Mar 1, 2026 120 PM", "2-9 - B - Mar 1, 2026 120 PM"
    desk.grade(desk.download({f"{first}/sums.py": RIGHT, f"{second} - sums.py": WRONG}))
    assert list(feedback(desk)) == [f"{first}/feedback.html", f"{second}/feedback.html"]


def test_nothing_of_the_owners_is_lost(desk):
    path = desk.download({"owl/sums.py": RIGHT, "fox/sums.py": RIGHT}, "folder")
    write(desk.out, {"kept/mine.txt": "", "index.html": "Mine."})
    assert "not from an earlier run" in desk.refusal(path)
    for desk.out in (path / "owl", path / "owl/results"):
        assert "among the students' work" in desk.refusal(path)
    desk.out = desk.folder / "other"
    desk.grade(path)
    write(desk.out, {"gradebook.csv": "Edited."})
    desk.grade(path)
    assert [copy.read_text() for copy in desk.out.glob("gradebook-*.csv")] == ["Edited."]


def test_a_part_that_few_handed_in_is_noted_on_their_rows_until_it_is_graded(desk):
    desk.set_policy('parts = ["x"]', 'parts = ["x", "y"]')
    path = desk.download({f"s{number}/sums.py": RIGHT for number in range(5)}
                         | {"s0/essay.md": "Early."})
    assert {who for who, note in column(desk.grade(path), "notes").items()
            if "part y, which was not graded" in note} == {"s0"}
    for args in (["--part", "y"], []):
        assert "not graded" not in desk.grade(path, *args)["s0"]["notes"]


def test_late_work_that_matches_anothers_counts_as_graded_now(desk):
    desk.grade(desk.download({"owl_1_11_sums.py": RIGHT}))
    desk.grade(desk.download({"fox_2_12_sums.py": RIGHT}))
    assert "Graded now: 1. Unchanged: 1." in desk.screen
