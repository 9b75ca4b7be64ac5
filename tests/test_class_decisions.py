"""What staff decide: its forms, the work that it belongs to, and that it is never lost."""
import io
import json
import re
import shutil
import subprocess
import tarfile
import zipfile

import pytest
import warm_slm
from class_harness import ALL_RIGHT, HALF_RIGHT, HEADER, MANY, PARTS, RIGHT, Desk, column, write
from harness import ROOT, Graded, edit, slm, zipped
from review_harness import Review, fields_in

UNTIDY = HALF_RIGHT + "x=1\n"


def adjust(desk, rows, name="adjust.csv"):
    return "--adjust", desk.file(name, HEADER + rows)


def essays(desk, **texts):
    return desk.download({f"{who}/{name}": content for who, text in texts.items()
                          for name, content in {"sums.py": RIGHT, "essay.md": text}.items()})


def test_each_decision_and_its_undoing(desk):
    desk.set_style("gate")
    path = desk.download({f"s{number}/sums.py": UNTIDY for number in range(6)})
    forms = ["set 7", "waive style", "Excused", "+30", "12 bonus"]
    rows = "".join(f"s{number},x,{form},Why\n" for number, form in enumerate(forms))
    assert column(desk.grade(path, *adjust(desk, rows * 2 + "s5,all,remove,Dropped\n"))) == {
        "s0": "7", "s1": "6", "s2": "", "s3": "10", "s4": "12"}
    assert not list(desk.out.glob("reports/s5.*"))
    undone = "".join(f"s{number},x,undo {form},Slip\n" for number, form in enumerate(forms))
    for _ in range(2):
        grades = desk.grade(path, *adjust(desk, rows + undone + "s5,all,undo,Back\n"))
        assert list(column(grades).values()) == ["0"] * 6
    assert "a,waive style" in desk.refusal(path, *adjust(desk, "s0,x,forgive,Why\n"))


def test_a_corrected_row_replaces_the_old_one(desk):
    path = desk.download({"owl/sums.py": RIGHT}, "folder")
    for points, total in ((-2, "8"), (-3, "7"), (-4, "6")):
        assert desk.grade(path, *adjust(desk, f"owl,x,{points},Untidy\n"))["owl"]["total"] == total


def test_a_row_with_new_points_and_a_new_reason_says_what_it_adds_to(desk):
    path = desk.download({"owl/sums.py": RIGHT}, "folder")
    desk.grade(path, *adjust(desk, 'owl,x,-5,"Late, very"\n'))
    assert column(desk.grade(path, *adjust(desk, "owl,x,-3,Late\n"))) == {"owl": "2"}
    undo = desk.screen.partition("add the row: ")[2].splitlines()[0]
    assert column(desk.grade(path, *adjust(desk, f"owl,x,-3,Late\n{undo}\n"))) == {"owl": "7"}


def test_a_row_is_corrected_only_by_its_own_marker_in_its_own_file(desk):
    path = desk.download({"owl/sums.py": RIGHT}, "folder")
    desk.grade(path, *adjust(desk, "owl,x,-1,Untidy\n", "m1/marks.csv"))
    rows = desk.grade(path, *adjust(desk, "owl,x,-2,Untidy\n", "m2/marks.csv"))
    assert column(rows) == {"owl": "7"} and "adds to -1 (Untidy)" in desk.screen
    theirs = desk.file("m2/marks.csv", "student,part,points,reason,marker\nowl,x,-4,Untidy,b\n")
    assert column(desk.grade(path, "--adjust", theirs)) == {"owl": "3"}
    sent_again = desk.file("mail/marks.csv", theirs.read_text().replace("-4", "-3"))
    assert column(desk.grade(path, "--adjust", sent_again)) == {"owl": "4"}
    shutil.rmtree(desk.folder / "m1")
    assert "may be a correction of -1" in desk.refusal(
        path, *adjust(desk, "owl,x,-5,Untidy\n", "moved/marks.csv"))


def test_the_latest_deadline_holds(desk):
    desk.set_policy("# due = 2027-03-01", "due = 2026-03-01")
    desk.set_policy('# "student-a" = 2027-03-04', '"hare" = 2026-03-05')
    path = desk.download({f"{number}-9 - {who} - Mar 5, 2026 120 PM/sums.py": RIGHT
                          for number, who in enumerate(["owl", "fox", "hare"], 1)})
    desk.grade(path, *adjust(desk, "owl,x,extend 2026-03-09,Ill\nfox,x,extend 5 days,Away\n"))
    for_all = "".join(f"{number},all,extend 1 day,Outage\n" for number in (1, 2, 3))
    assert set(column(desk.grade(path, *adjust(desk, for_all, "all.csv"))).values()) == {"10"}
    assert "not counted: a later deadline holds" in desk.page("index.html")
    assert desk.grade(path, *adjust(desk, "fox,x,extend 2 days,Away\n"))["2"]["total"] == "8"


@pytest.mark.parametrize("lost", ["kept/term.sqlite", "kept/* reports/*"])
def test_work_that_was_lost_with_the_term_is_not_uploaded_as_zero(desk, lost):
    roster = "--roster", desk.file("roster.csv", "username\nowl\nfox\nhare\n")
    first = {"owl/sums.py": RIGHT, "fox/sums.py": RIGHT, "hare/sums.py": RIGHT}
    desk.grade(desk.download(first), *roster, *adjust(desk, "owl,x,-2,Untidy\n"))
    for path in [path for pattern in lost.split() for path in desk.out.glob(pattern)]:
        path.unlink()
    for _ in range(2):
        desk.grade(desk.download({"hare/sums.py": RIGHT, "owl/sorry.pdf": ""} | (
            {} if "reports" in lost else {"fox/sorry.pdf": ""})), *roster)
        assert desk.table("upload.csv")[1:] == [["hare", "10"]]
        assert "does not have the work that they handed in: " in desk.screen
    desk.grade(desk.download(first), *roster)
    assert desk.table("upload.csv")[1:] == [["fox", "10"], ["hare", "10"], ["owl", "8"]]


def test_a_sync_tools_copy_of_the_log_is_merged(desk):
    path = desk.download({"owl/sums.py": RIGHT}, "folder")
    desk.grade(path, *adjust(desk, "owl,x,-1,One\n"))
    here, desk.out = desk.out, shutil.copytree(desk.out, desk.folder / "elsewhere")
    desk.grade(path, *adjust(desk, "owl,x,-2,Two\nowl,x,-3,Three\n"))
    _, two, three = desk.page("decisions.jsonl").splitlines(True)
    desk.out = write(here, {"decisions (marker-b's conflicted copy 2027-03-04).jsonl": two})
    assert column(desk.grade(path)) == {"owl": "7"} and "conflicted copy" in desk.screen
    write(here, {"decisions-LAPTOP.jsonl": three})
    with Review(here, desk.course) as review:
        assert "Added 1 decision(s) from decisions-LAPTOP.jsonl" in review.ask()[1]
    assert column(desk.gradebook()) == {"owl": "4"} and three in desk.page("decisions.jsonl")


def test_a_row_that_waited_counts_once_when_its_student_is_known(desk):
    path = desk.download({"owl/sums.py": RIGHT}, "folder")
    desk.grade(path, *adjust(desk, "owl,x,-2,Late\no@example.edu,x,-2,Late\n"))
    roster = desk.file("roster.csv", "username,email\nowl,o@example.edu\n")
    assert column(desk.grade(path, "--roster", roster)) == {"owl": "8"}
    assert column(desk.grade(path, *adjust(desk, "owl,x,undo -2,Slip\n"))) == {"owl": "10"}
    assert "no student 'olw'" in desk.refusal(path, *adjust(desk, "olw,x,-1,Misspelt\n"))


def test_points_for_a_gate_do_not_count_twice_once_it_is_relaxed(desk):
    desk.set_style("gate")
    path = desk.download({"owl/sums.py": UNTIDY}, "folder")
    assert desk.grade(path, *adjust(desk, "owl,x,5,For style\n"))["owl"]["total"] == "5"
    desk.set_style("off")
    assert desk.grade(path)["owl"]["total"] == "6"


def test_a_mark_names_its_criterion_and_belongs_to_what_was_read(desk):
    marks = adjust(desk, "owl,y.essay,4,Good\nfox,y,2,Bonus\nhare,y,set 9,Agreed\n"
                         "wren,y.essay,3,Read on paper\n")
    desk.grade(desk.download({"owl/sums.py": RIGHT}, "folder"), *marks)
    rows = desk.grade(essays(desk, owl="One.", fox="Two.", hare="Three."), "--part", "y")
    assert column(rows, "y.total") == {"owl": "14", "fox": "12", "hare": "9"}
    assert rows["fox"]["status"] == "awaiting review"
    rows = desk.grade(essays(desk, owl="New.", hare="New.", wren="Late."), "--part", "y", *marks)
    assert [who for who in rows if rows[who]["status"] == "graded"] == ["wren"]
    assert "Back to review, as the work changed after it was marked: hare, owl" in desk.screen


def test_an_essay_in_any_form_awaits_review(desk):
    docx = zipped({"word/document.xml": "<w:p><w:t>Typed &amp; saved</w:t></w:p>"})
    forms = {"essay.txt": "Plain café".encode("utf-16"), "Essay (1).docx": docx,
             "my thoughts.pdf": b"%PDF-1.4\r\n", "essay.pdf": b"%PDF-1.5\r\n"}
    edit(desk.course / "assignment/y/rubric.toml", '["essay.md"]',
         '["essay.md", "more.py"]\noptional = ["essay.md"]')
    path = desk.download({f"s{number}/{name}": content for number, essay in enumerate(forms.items())
                          for name, content in (essay, ("sums.py", RIGHT), ("more.py", ""))},
                         "folder")
    rows = desk.grade(path, "--part", "y")
    assert [(row["status"], row["total"]) for row in rows.values()] == [
        ("awaiting review", "10")] * 4
    assert "Plain café" in desk.page("index.html") and "Typed &amp; s" in desk.page("index.html")
    assert {file.read_bytes() for file in desk.out.glob("essays/*")} == {*[*forms.values()][1:]}
    assert "awaiting review" in Graded(path / "s3", "--part", "y", cwd=desk.course).screen


def test_the_log_outlives_damage_and_merges(desk):
    path = desk.download({"owl/sums.py": RIGHT, "fox/sums.py": RIGHT})
    desk.grade(path, *adjust(desk, "owl,x,-1,One\n"))
    log, term = desk.out / "decisions.jsonl", desk.out / "kept/term.sqlite"
    log.write_bytes(log.read_bytes() + b'{"id":"torn')
    desk.grade(path, *adjust(desk, "fox,x,-2,Two\n"))
    log.write_bytes(b"Junk\n" + log.read_bytes())
    assert "line 1 is damaged" in desk.refusal(path)
    log.unlink()
    desk.grade(path)
    term.write_bytes(b"Junk" * 2000)
    assert "move it away" in desk.refusal(path)
    term.unlink()
    assert column(desk.grade(path)) == {"owl": "9", "fox": "8"}
    desk.out = desk.folder / "elsewhere"
    desk.grade(path, *adjust(desk, "owl,x,-1,One\nowl,x,-3,Three\n"))
    assert column(desk.grade(path, "--adjust", log)) == {"owl": "6", "fox": "8"}


@pytest.mark.slow
def test_a_run_that_is_killed_keeps_the_decisions_that_it_has_shown(desk):
    path = desk.download(MANY)
    process = desk.start(path, "--jobs", "1", *adjust(desk, "".join(
        f"{who},x,-1,Untidy\n" for who in ALL_RIGHT)))
    process.kill()  # A report with a decision in it has just been written.
    process.communicate()
    assert column(desk.grade(path)) == dict.fromkeys(ALL_RIGHT, "9")


def test_an_essay_that_is_a_document_is_packed_and_reaches_its_marker(desk):
    work = write(desk.folder / "work", {"sums.py": RIGHT, "My essay.pdf": b"%PDF-1.4\r\n"})
    run = slm("pack", work, "--part", "y", cwd=desk.course)
    assert run.returncode == 0, run.stderr
    packed = desk.folder / "submission-y.zip"
    with zipfile.ZipFile(packed) as archive:
        assert b"%PDF-1.4\r\n" in map(archive.read, archive.namelist())
    path = desk.download({"owl.zip": packed.read_bytes(), "fox/sums.py": RIGHT}, "folder")
    assert desk.grade(path, "--part", "y")["owl"]["status"] == "awaiting review"
    assert [file.read_bytes() for file in desk.out.glob("essays/*")] == [b"%PDF-1.4\r\n"]


def test_a_log_that_an_editor_saved_with_a_bom_and_no_line_end_is_added_to(desk):
    path = desk.download({"owl/sums.py": RIGHT}, "folder")
    desk.grade(path, *adjust(desk, "owl,x,-1,Untidy\n"))
    log = desk.out / "decisions.jsonl"
    log.write_text(log.read_text("utf-8").strip(), "utf-8-sig")
    desk.grade(path, *adjust(desk, "owl,x,-1,Untidy\nowl,x,-2,Late\n"))
    assert [json.loads(line)["points"] for line in log.read_text("utf-8-sig").splitlines()] == [
        -1, -2]


class EarlierDesk(Desk):
    """Its course is a checkout, whose own grader runs."""

    def run(self, path, *args):
        return slm("class", path, "--out", self.out, "--jobs", 1, *args, cwd=self.course,
                   env=warm_slm.ENVIRONMENT)


def release(commit, desk):
    """Return an earlier release with the tiny course, grading into the folder of `desk`."""
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True) \
        if shutil.which("git") else None
    if not archive or archive.returncode:
        pytest.skip("needs the project's history")
    old = EarlierDesk(desk.folder / "old")
    shutil.rmtree(old.course)
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tar:
        write(old.course, {member.name: tar.extractfile(member).read() for member in tar
                           if member.isfile() and not member.name.endswith("rubric.toml")})
    write(old.course, {name.replace("checks/", "grader/official/"):
                       text.replace('style = "off"', "") for name, text in PARTS.items()})
    old.set_policy('parts = ["a", "b"]', 'parts = ["y"]')
    old.out = desk.out
    return old


@pytest.fixture
def old(desk):
    old = release("cf0c5d6", desk)
    check = ('from grader.judge.checks import check, student\n\n\n@check("Hint.")\ndef test_it():\n'
             '    """It doubles"""\n    assert student("sums").double(-2) == -4\n')
    write(old.course, {f"grader/official/{part}/{name}.py": check for part in "xy"
                       for name in ("public", "hidden")})
    return old


def test_a_folder_of_the_first_release_opens_whole(desk, old):
    old.set_policy("# due = 2027-03-01", "due = 2026-03-01")
    path = desk.download({f"{number}-9 - {who} - Mar {number}, 2026 120 PM/{name}": text
                          for number, who in enumerate(["owl", "fox", "hare"], 1)
                          for name, text in {"sums.py": RIGHT, "essay.md": f"*{who}*"}.items()})
    marks = adjust(desk, "owl,y,4,Good\nowl,y,9,Extra\nfox,y,-1,Twice\nfox,y,-1,Twice\n"
                         "hare,y.essay,5,Fine\nhare,x,-1,Ignored then\n")
    before = old.grade(path, *marks)
    assert column(before) == {"1": "23", "2": "6.5", "3": "12"}
    run = slm("class", "--out", desk.out, cwd=desk.course)
    assert run.returncode == 0 and "No total changed" in run.stdout, run.stderr
    for name in ("total", "status", "student", "y.essay", "y.late"):
        assert column(desk.gradebook(), name) == column(before, name)
    assert "<em>hare</em>" in desk.page("index.html")
    desk.set_policy("# due = 2027-03-01", "due = 2026-03-01")
    assert column(desk.grade(path, "--part", "y", *marks)) == column(before)
    later = desk.download({"3-8 - hare - Mar 1, 2026 120 PM/sums.py": RIGHT})
    assert column(desk.grade(later)) == column(before) | {"3": "21"}


CANVAS = "Student,ID,SIS Login ID,Section,{}\nPoints Possible,,,,{}\nOwl,101,hoot,One,{}\n"


@pytest.mark.parametrize("keeps_upload", [True, False])
def test_an_upgrade_counts_an_adjustment_under_a_login_once(desk, old, keeps_upload):
    path = desk.download({"owl_101_5001_sums.py": RIGHT})
    roster = desk.file("roster.csv", CANVAS.format("Lab 1 (7),Lab 2 (8)", "10,10", ","))
    marks = adjust(desk, "hoot,x,-2,Late\n")
    old.grade(path, "--part", "x", "--roster", roster, "--column", "Lab 1", *marks)
    if not keeps_upload:
        (desk.out / "upload.csv").unlink()
    run = slm("class", "--out", desk.out, "--part", "x", cwd=desk.course)
    assert "Unchanged: 0.\nNot graded again: 1" in run.stdout and "wait" not in run.stdout
    assert slm("class", "--out", desk.out, *marks, cwd=desk.course).returncode == 0
    assert column(desk.grade(path, "--roster", roster)) == {"101": "8"}
    assert (desk.table("upload.csv")[0][-1] == "Lab 1 (7)") == keeps_upload


def test_an_upgrade_keeps_a_column_that_was_picked_unasked_only_if_it_was_imported(desk, old):
    path = desk.download({"owl_101_5001_sums.py": RIGHT})
    old.grade(path, "--part", "x", "--roster", desk.file("roster.csv",
                                                         CANVAS.format("Midterm (7)", 10, "")))
    first = desk.out
    for grade, header in (("", "Small language model x"), (3, "Small language model x"),
                          (10, "Midterm (7)")):
        desk.out = shutil.copytree(first, desk.folder / f"out{grade}-copy")
        desk.grade(path, "--roster", desk.file("roster.csv",
                                               CANVAS.format("Midterm (7)", 10, grade)))
        assert desk.table("upload.csv")[0][-1] == header
        assert ("perhaps unasked" in desk.screen) == (grade != 10)


def test_a_folder_of_the_first_release_is_refused_by_another_course(desk, old):
    path = desk.download({"owl/sums.py": RIGHT}, "folder")
    old.grade(path, "--part", "x")
    edit(desk.course / "assignment/x/rubric.toml", 'Sums"\nfiles = ["sums.py"]',
         'Leap"\nfiles = ["leap.py"]')
    assert "another course" in desk.refusal(path)
    assert not (desk.out / "kept/term.sqlite").exists()


def test_a_folder_of_the_second_release_opens_whole(desk):
    old = release("25dfbbe", desk)
    desk.set_style("gate")
    for each in (old, desk):
        each.set_policy("# due = 2027-03-01", "due = 2026-03-01")
    path = desk.download({f"{number}-9 - s{number} - Mar 3, 2026 120 PM/{name}": text
                          for number in range(1, 7) for name, text in {
                              "sums.py": UNTIDY if number == 3 else RIGHT,
                              "essay.md": "Words."}.items()})
    rows = ("1,y.essay,4,Good\n1,y,-1,Untidy\n1,y,+2,Bonus\n2,y,set 9,Agreed\n2,y,-3,Slip\n"
            "2,y,undo -3,Mine\n3,y,waive style,Agreed\n3,all,extend 2026-03-02 23:59,Ill\n"
            "4,y,excuse,Ill\n5,all,remove,Left\n6,y,extend {} day,Away\nwren,y,-1,Waits\n").format
    old.grade(path, *adjust(desk, rows(9)))
    marks = adjust(desk, rows(1))
    old.grade(path, *marks)
    with Review(desk.out, old.course) as review:
        def post(student, **form):
            version = re.search(r'data-version="(\w+)"', review.ask(f"panel?student={student}")[1])
            assert review.ask("acts", form | {"student": student, "part": "y",
                                              "version": version[1]})[0] == 200

        post("1", action="comment", reason="Why?", points="-1", file="sums.py", line="2")
        post("6", action="comment", reason="Why?", points="-1")
        post("6", action="comment", reason="Wrong", points="-5", file="essay.md", line="1")
        why, wrong = json.loads(review.ask("comments")[1])
        post("1", action="reword", comment=why["id"], reason="Why so?", points="-2")
        post("3", action="comment", comment=why["id"])
        post("1", action="withdraw", comment=wrong["id"])
    names = ["gradebook.csv", "history.csv", "decisions.jsonl"]
    before = [desk.page(name) for name in names]
    adjustments = {who: desk.report(who)["parts"][0]["adjustments"] for who in "12346"}
    assert column(desk.gradebook()) == {"1": "10", "2": "9", "3": "2.5", "4": "", "6": "6.5"}

    desk.grade(path, "--part", "y", *marks)
    assert "No total changed" in desk.screen and "New decisions saved: 0" in desk.screen
    assert [desk.page(name) for name in names] == before
    assert {who: desk.report(who)["parts"][0]["adjustments"] for who in "12346"} == adjustments
    assert "add the row: 1,y,undo -1,Untidy" in desk.refusal(
        path, "--part", "y", *adjust(desk, "1,y,-2,Untidy\n"))
    (desk.out / "decisions.jsonl").unlink()  # The copy in term.sqlite is converted as well.
    with Review(desk.out, desk.course) as review:
        assert review.ask("decisions", fields_in(review.ask()[1], action="undo")[0])[0] == 200
    assert column(desk.gradebook()) == {"1": "11", "2": "9", "3": "3.5", "4": "", "6": "7.5"}
    assert "Upgrade the grader" in old.refusal(path)
