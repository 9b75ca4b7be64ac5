"""What goes back to an LMS reaches the right student, by the rules of that LMS's own importer."""
import csv
import html
import io
import re
import tarfile
import zipfile

from class_harness import HALF_RIGHT, HEADER, RIGHT, WRONG, column
from harness import zipped

DUE = ("# due = 2027-03-01T23:59:00-05:00", "due = 2026-03-01T23:59:00-05:00")
ON_TIME, LATE = "Sunday, 1 March 2026, 10:00 AM", "Wednesday, 4 March 2026, 10:00 AM"
USES_HELPER = "from helper import FACTOR\n\n\ndef double(n):\n    return FACTOR * n\n"


def worksheet(desk, people):
    """Write Moodle's worksheet, of each participant's cells by header."""
    rows = [{"Identifier": f"Participant {number}", "Full name": f"Student {number}", "Grade": "",
             "Maximum Grade": "10.00", "Last modified (submission)": ON_TIME,
             "Last modified (grade)": "-", "Feedback comments": ""} | cells
            for number, cells in people.items()]
    stream = io.StringIO()
    writer = csv.DictWriter(stream, list(dict.fromkeys(name for row in rows for name in row)))
    writer.writeheader()
    writer.writerows(rows)
    return "--roster", desk.file("worksheet.csv", stream.getvalue())


def moodle_download(desk, work):
    return desk.download({f"Student {number}_{number}_assignsubmission_file/{name}": text
                          for number, files in work.items() for name, text in files.items()})


def uploaded(desk, name, header):
    """Return one column of a worksheet, by participant."""
    first, *rows = desk.table(name)
    return {int(row[0].split()[1]): row[first.index(header)] for row in rows if header in first}


def canvas_comments(path):
    """Return the files that Canvas takes from a zip, by the ids of the user and the attachment."""
    with zipfile.ZipFile(path) as archive:
        return {tuple(int(piece) for piece in name.split("_") if piece.isdigit())[:2]:
                archive.read(name) for name in archive.namelist()
                if not name.split("_")[-1].startswith("link")}


def tarred(code, compression="gz"):
    stream, member = io.BytesIO(), tarfile.TarInfo("lab/sums.py")
    member.size = len(code)
    with tarfile.open(fileobj=stream, mode=f"w:{compression}") as archive:
        archive.addfile(member, io.BytesIO(code.encode()))
    return stream.getvalue()


def test_a_moodle_team_gets_feedback_only_in_its_members_comments(desk):
    # Each team's number is that of a participant in the other team.
    path = desk.download({"Owls_2_assignsubmission_file/sums.py": RIGHT,
                          "Student 2_1_assignsubmission_file/sums.py": HALF_RIGHT})
    names = desk.file("names.csv", "Name,Email\nStudent 1,1@example.edu\nStudent 2,2@example.edu\n")
    for args in ((), ("--roster", names)):
        desk.grade(path, *args)
        assert not (desk.out / "feedback.zip").exists() and "grading worksheet" in desk.screen
    desk.grade(path, *worksheet(desk, {1: {"Group": "Owls"}, 2: {"Group": "Student 2"},
                                       3: {"Group": "Owls"}}))
    assert not (desk.out / "feedback.zip").exists() and "another group" in desk.screen
    assert {number: re.search(r"Score: (\d+)", comment)[1] for number, comment
            in uploaded(desk, "upload.csv", "Feedback comments").items()} == {
        1: "10", 2: "6", 3: "10"}
    desk.grade("--part=x", *worksheet(desk, {1: {}, 2: {}, 3: {}}))
    assert not (desk.out / "feedback.zip").exists()


def test_moodles_gradebook_is_roster_enough_for_work_that_was_done_alone(desk):
    roster = desk.file("roster.csv", "First name,Surname,ID number,Email address\n"
                                     "Student,7,1,a@example.edu\n")
    desk.grade(moodle_download(desk, {7: {"sums.py": RIGHT}}), "--roster", roster)
    with zipfile.ZipFile(desk.out / "feedback.zip") as archive:
        assert archive.namelist() == ["Student 7_7_assignsubmission_file/feedback.html"]


def test_moodles_extensions_and_overrides_hold_until_it_withdraws_them(desk):
    desk.set_policy(*DUE)
    granted = "Submitted for grading - Graded - Extension granted until: "
    people = {number: {"Last modified (submission)": LATE} | cells for number, cells in {
        1: {"Status": granted + "Wednesday, March 4, 2026, 11:59\u202fPM"},
        2: {"Due date": "Thursday, 5 March 2026, 9:00 AM"},
        3: {"Status": granted + "Tuesday, 3 March 2026, 11:59 PM", "Due date": ON_TIME},
        4: {"Due date": "Sunday, 1 February 2026, 9:00 AM"},
        5: {"Status": "Submitted for grading - 2 days 10 hours late"}}.items()}
    path = moodle_download(desk, dict.fromkeys(people, {"sums.py": RIGHT}))
    assert column(desk.grade(path, *worksheet(desk, people))) == {
        "1": "10", "2": "10", "3": "9", "4": "7", "5": "7"}
    assert "holds, for: Student 1; Student 2; Student 3." in desk.screen
    people[1], people[5] = people[5], people[1]
    adjust = desk.file("adjust.csv", HEADER + "2,x,extend 1 day,Ill\n")
    assert column(desk.grade("--part=x", *worksheet(desk, people), "--adjust", adjust)) == {
        "1": "7", "2": "10", "3": "9", "4": "7", "5": "10"}
    people[2]["Due date"] = "05/03/2026 09:00"
    assert "Student 2's deadline" in desk.refusal(path, *worksheet(desk, people))


def test_no_upload_to_moodle_holds_a_teachers_comment(desk):
    path = moodle_download(desk, dict.fromkeys((1, 2, 3, 4), {"sums.py": HALF_RIGHT}))
    desk.grade(path, *worksheet(desk, {1: {}, 2: {}, 3: {}, 4: {}}))
    assert re.search(r"2\. Import upload.csv .*Allow updating.*\n  3\. Upload feedback.zip",
                     desk.screen)
    comment = uploaded(desk, "upload.csv", "Feedback comments")[1]
    exported = html.unescape(comment.replace("<br>", ""))
    desk.grade(path, *worksheet(desk, {1: {"Feedback comments": f"{exported}   "},
                                       2: {"Feedback comments": f"{exported}   See me."},
                                       3: {"Feedback comments": exported.replace("6/10", "6!", 1)},
                                       4: {"Feedback comments": "Well   done"}}))
    assert uploaded(desk, "upload.csv", "Grade") == dict.fromkeys((1, 2, 3, 4), "6")
    assert uploaded(desk, "upload.csv", "Feedback comments") == {}
    (number, comment), = uploaded(desk, "upload-comments.csv", "Feedback comments").items()
    assert number == 1 and comment.count("<br>Score: 6/10<br>") == 1
    assert "for: Student 2; Student 3; Student 4." in desk.screen
    assert "3. Import upload-comments.csv" in desk.screen


def test_canvas_renames_what_is_handed_in_again(desk):
    again = {"lab.tar-1.gz": tarred(RIGHT), "lab.tar-2.bz2": tarred(RIGHT, "bz2"),
             "Lab.TAR (1)-1.xz": tarred(RIGHT, "xz"), "sums.py-1.txt": RIGHT,
             "lab.tar-0b1e7c52-6d0a-4f3e-9a51-2f6c8d7e4b10.gz": tarred(RIGHT),
             "lab.gz": tarred(RIGHT), "lab.pdf": ""}
    desk.grade(desk.download({f"s{number}_100{number}_500_lab.tar.gz": tarred(HALF_RIGHT)
                              for number in range(len(again))}))
    rows = desk.grade(desk.download({f"s{number}_100{number}_600_{name}": content
                                     for number, (name, content) in enumerate(again.items())}))
    assert list(column(rows).values()) == ["10"] * 5 + ["0", "6"]
    assert rows["1005"]["status"] == "unreadable" and "still counts, for: s6." in desk.screen
    with tarfile.open(fileobj=io.BytesIO(canvas_comments(desk.out / "feedback.zip")[1001, 600]),
                      mode="r:bz2") as archive:
        assert archive.getnames() == ["feedback.html"]


def test_canvas_takes_every_file_and_a_late_policy_is_mentioned_where_it_would_charge_twice(desk):
    path = desk.download({"a_1001_501_linkedlist.zip": zipped({"sums.py": RIGHT}),
                          "b_LATE_1002_502_sums.py": RIGHT, "c_1003_503_my_linked_list.py": RIGHT,
                          "d_1004_504_doubly_linkedlist.py": RIGHT,
                          "team_101_1005_505_sums.py": RIGHT})
    desk.grade(path)
    assert set(canvas_comments(desk.out / "feedback.zip")) == {
        (1000 + number, 500 + number) for number in range(1, 6)}
    assert "twice" not in desk.screen
    desk.set_policy(*DUE)
    desk.grade(path, "--roster", desk.file("roster.csv", "Student,ID,Section\nB,1002,One\n"))
    assert re.search(r"1\. Lateness .* for: B\. .* twice.*\n  2\. Import upload.csv", desk.screen)


def test_canvas_is_offered_what_has_changed_until_that_zip_is_deleted(desk):
    changes = desk.out / "feedback-changes-x.zip"
    files = {"a_1001_501_sums.py": RIGHT, "b_1002_502_lab.tar.gz": tarred(RIGHT),
             "c_1003_503_sums.py": WRONG}
    desk.grade(desk.download(files))
    assert not changes.exists() and "1. Upload feedback.zip" in desk.screen
    desk.grade("--part=x", "--adjust", desk.file("adjust.csv", HEADER + "1001,x,-1,Untidy\n"))
    assert list(canvas_comments(changes)) == [(1001, 501)] and changes.name in desk.screen
    desk.grade(desk.download({"d_1004_504_sums.py": RIGHT}))
    assert list(canvas_comments(changes)) == [(1001, 501), (1004, 504)]
    changes.unlink()
    (desk.out / "kept/results.sqlite").unlink()
    desk.grade("--part=x")
    assert not changes.exists() and "no feedback has changed" in desk.screen
    assert len(canvas_comments(desk.out / "feedback.zip")) == 4


def test_a_late_upload_counts_only_if_it_changes_what_the_part_uses(desk):
    desk.set_policy(*DUE)
    desk.set_policy("free = 10", "free = 1")
    work = {"sums.py": USES_HELPER, "helper.py": "from factor import FACTOR  # noqa\n",
            "factor.py": "FACTOR = 2  # As in table.txt.\n"}
    by_name = "import importlib\n\n\ndef double(n):\n    return importlib.import_module(\n" \
              "        'hel' + 'per').FACTOR * n\n"
    # By student: what came on time, what came late, and then the penalty and the late penalty.
    uploads = {"script": (work, {"main.py": "import sums\n"}, ("0", "0")),
               "text": (work | {"double.py": ""}, {"double.py": "1", "notes.txt": ""}, ("0", "0")),
               "whole": (work, {"all.zip": zipped(work | {"extra.py": ""})}, ("2", "0")),
               "module": (work, {"factor (1).py": "", "factor.py": "FACTOR = 1 + 1\n"}, ("2", "2")),
               "data": (work, {"table.txt": "2"}, ("0", "2")),
               "hidden": ({"sums.py": by_name}, {"helper.py": "FACTOR = 2\n"}, ("0", "2"))}
    rows = desk.grade(desk.download({
        f"{number}-9 - {who} - Mar {day}, 2026 120 PM/{name}": content
        for number, (who, (first, second, _)) in enumerate(uploads.items())
        for day, files in ((1, first), (3, second)) for name, content in files.items()}))
    assert set(column(rows, "x.official").values()) == {"10"}
    assert {row["student"]: (row["x.penalty"], row["x.late"]) for row in rows.values()} == {
        who: expected for who, (_, _, expected) in uploads.items()}
    assert "Add Feedback Files" in desk.screen


def test_work_that_an_earlier_download_had_on_time_stays_on_time(desk):
    desk.set_policy(*DUE)
    work = dict.fromkeys((1, 2, 3, 4), {"sums.py": RIGHT})
    desk.grade(moodle_download(desk, work), *worksheet(desk, dict.fromkeys(work, {})))
    work |= {1: {"sums.py": RIGHT, "other.py": ""}, 2: {"sums.py": RIGHT, "scan.pdf": ""},
             3: {"sums.py": RIGHT + "# Done.\n"}}  # For the fourth, only the worksheet changes.
    roster = worksheet(desk, dict.fromkeys(work, {"Last modified (submission)": LATE}))
    for _ in range(2):
        assert column(desk.grade(moodle_download(desk, work), *roster)) == {
            "1": "10", "2": "10", "3": "7", "4": "7"}


def test_canvas_marks_unchanged_work_late_for_a_file_that_came_with_it(desk):
    desk.set_policy(*DUE)
    desk.grade(desk.download({"a_1001_501_sums.py": RIGHT, "b_1002_502_sums.py": WRONG}))
    rows = desk.grade(desk.download({"a_LATE_1001_601_sums-1.py": RIGHT,
                                     "a_LATE_1001_602_other.py": "",
                                     "b_LATE_1002_603_sums-1.py": RIGHT}))
    assert column(rows) == {"1001": "10", "1002": "9"}
    assert (1001, 601) in canvas_comments(desk.out / "feedback.zip")


CLASSROOM = '''"identifier","github_username","github_id","name","group_name"
"ab1","student-A","11","","Red & Blue"
"cd1","student-b-a","12","Student B","Red & Blue"
"ef1","a","13","","Team 2"
"gh1","","","",""
'''


def test_github_classrooms_clones_are_matched_by_account_all_term(desk):
    roster = "--roster", desk.file("classroom_roster.csv", CLASSROOM)
    rows = desk.grade(desk.download({f"lab-1-submissions/lab-1-student-{who}/sums.py": code
                                     for who, code in {"a": RIGHT, "b-a": HALF_RIGHT,
                                                       "z-a": WRONG}.items()}), *roster)
    assert [(row[0], row[-1]) for row in desk.table("upload.csv")[1:]] == [("ab1", "10"),
                                                                           ("cd1", "6")]
    assert "matches no single row" in rows["lab-1-student-z-a"]["notes"]
    rows = desk.grade(desk.download({"lab-1-a/sums.py": HALF_RIGHT}, "folder"))
    assert rows["ef1"]["total"] == "6"
    rows = desk.grade(desk.download({"lab-2-red-blue/sums.py": RIGHT, "lab-2-red-blue/essay.md": "",
                                     "lab-2-team-2/sums.py": WRONG, "lab-2-team-2/essay.md": ""}),
                      *roster, "--part", "y")
    assert {row["student"]: row["y.official"] for row in rows.values()} == {
        "ab1": "10", "Student B": "10", "ef1": "0", "gh1": "", "lab-1-student-z-a": ""}


def test_settings_that_are_not_utf8_say_how_to_save_them(desk):
    path, settings = desk.download({"owl/sums.py": RIGHT}), desk.course / "assignment/course.toml"
    text = settings.read_text("utf-8") + "# Café\n"
    for encoding in ("cp1252", "utf-16"):
        settings.write_text(text, encoding)
        run = desk.run(path)
        assert run.returncode == 3 and "course.toml is not saved as UTF-8. In your" in run.stderr
