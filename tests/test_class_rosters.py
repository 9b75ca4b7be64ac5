"""A roster names the students, shows who is missing, and shapes the file to upload."""
from unicodedata import normalize

import pytest
from class_harness import HALF_RIGHT, HEADER, RIGHT, WRONG, column
from harness import zipped

CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Quiz (11),Lab 1 (2001),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,10.00,10.00,(read only)
"Á, Student",1001,1002,student-a,One,7.00,,70
"B, Student",1002,1001,student-b,One,8.00,,80
"C, Student",1003,s3,student-c,Two,,,
"""
CANVAS_FILES = {"astudent_1001_50001_sums.py": RIGHT, "bstudent_1002_50002_sums.py": HALF_RIGHT}
CANVAS_UPLOAD = [["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Lab 1 (2001)"],
                 ["Points Possible", "", "", "", "", "10"],
                 ["Á, Student", "1001", "1002", "student-a", "One", "10"],
                 ["B, Student", "1002", "1001", "student-b", "One", "6"]]
MOODLE = """Identifier,"Full name",Grade,"Maximum Grade","Last modified (grade)"
"Participant 3001","Student A",,100.00,-
"Participant 3002","Student B",,100.00,-
"""
BRIGHTSPACE = """OrgDefinedId,Username,Last Name,First Name,\
Lab 1 Points Grade <Numeric MaxPoints:10 Weight:5>,End-of-Line Indicator
#4002,#student-a,A,Student,,#
#4001,#student-b,B,Student,,#
#7,#twin-1,Twin,Student,,#
#8,#twin-2,Twin,Student,,#
"""


def resaved(text, separator):
    return text.replace(",", separator).replace(f"{separator} Student", ", Student")


def test_canvas_as_it_is_saved_and_as_spreadsheets_save_it_again(desk):
    path = desk.download(CANVAS_FILES)
    for content in (CANVAS.encode(), CANVAS.replace("\n", "\r\n").encode("utf-8-sig"),
                    resaved(CANVAS, ";").replace(".00", ",00").encode("cp1252"),
                    resaved(CANVAS, "\t").encode("utf-16"),
                    f"Grades, spring\n,,\n{CANVAS},,,\n\n".replace("s P", "s\xa0P").encode()):
        rows = desk.grade(path, "--roster", desk.file("roster.csv", content), "--column", "Lab 1")
        assert desk.table("upload.csv") == CANVAS_UPLOAD
        assert column(rows, "status") == {"1001": "graded", "1002": "graded",
                                          "1003": "no submission"}


def test_another_assignments_column_is_used_only_when_named(desk):
    path = desk.download(CANVAS_FILES)
    roster = desk.file("roster.csv", CANVAS.replace("10.00,10.00", "10.00,5.00"))
    desk.grade(path, "--roster", roster)
    assert desk.table("upload.csv")[0][-1] == "Small language model x"
    desk.grade(path, "--roster", roster, "--column", "lab 1")
    assert [row[-1] for row in desk.table("upload.csv")] == ["Lab 1 (2001)", "5", "5", "3"]
    assert "Quiz (11); Lab 1 (2001)" in desk.refusal(path, "--roster", roster, "--column", "Lab 2")
    desk.grade(path)
    assert desk.table("upload.csv")[0][-1] == "Lab 1 (2001)"


def test_an_excused_student_stays_excused(desk):
    roster = desk.file("roster.csv", CANVAS.replace("8.00,,", "8.00,EX,"))
    desk.grade(desk.download(CANVAS_FILES), "--roster", roster, "--column", "Lab 1")
    assert [row[1] for row in desk.table("upload.csv")[2:]] == ["1001"]
    assert "has 1 of 3 students" in desk.screen


def test_moodle_worksheet_is_scaled_only_on_request(desk):
    path = desk.download({"Student A_3001_assignsubmission_file/sums.py": HALF_RIGHT})
    roster = desk.file("roster.csv", MOODLE)
    assert "--column Grade" in desk.refusal(path, "--roster", roster)
    desk.grade(path, "--roster", roster, "--column", "Grade")
    assert desk.table("upload.csv") == [
        ["Identifier", "Full name", "Grade", "Maximum Grade", "Last modified (grade)"],
        ["Participant 3001", "Student A", "60", "100.00", "-"]]


def test_brightspace_joins_by_name_and_never_guesses(desk):
    path = desk.download({f"{owner} - Mar 1, 2026 120 PM/sums.py": code for owner, code in {
        "4001-9 - Student A": RIGHT, "4002-9 - student-b Student B": HALF_RIGHT,
        "4003-9 - Student Twin": RIGHT}.items()})
    rows = desk.grade(path, "--roster", desk.file("roster.csv", BRIGHTSPACE), "--column", "Lab 1")
    assert desk.table("upload.csv") == [
        ["OrgDefinedId", "Username", "Lab 1 Points Grade <Numeric MaxPoints:10 Weight:5>",
         "End-of-Line Indicator"],
        ["#4002", "#student-a", "10", "#"], ["#4001", "#student-b", "6", "#"]]
    assert rows["4003"]["notes"] == "matches no single row of the roster"


def test_blackboard_keeps_the_column_id(desk):
    header = ["Last Name", "First Name", "Username", "Last Access",
              "Total [Total Pts: 10 Score] |1", "Lab 1 [Total Pts: 10 Score] |600001"]
    text = "\t".join(header) + "\nA\tStudent\tStudent-A\t\t\tNeeds Grading\n"
    desk.grade(desk.download({"Lab 1_student-a_attempt_2026-03-01-10-00-00_sums.py": RIGHT}),
               "--roster", desk.file("roster.xls", text.encode("utf-16")), "--column", "Lab 1")
    assert (desk.out / "upload.csv").read_text().endswith('","HTML"\n')
    first, row = desk.table("upload.csv")
    assert first == [*header[:3], header[5], "Feedback to Learner", "Feedback Format"]
    assert row[:4] == ["A", "Student", "Student-A", "10"] and "Score: 10/10" in row[4]


def test_a_teachers_comment_goes_back_to_blackboard_as_it_came(desk):
    comment = "- good tests\r\n=so far "
    roster = desk.file("roster.csv", "Username,Lab 1 [Total Pts: 10 Score] |600001,Feedback to "
                                     f'Learner,Feedback Format\nowl,7,"{comment}",SMART_TEXT\n')
    desk.grade(desk.download({"Lab 1_owl_attempt_2026-03-01-10-00-00_sums.py": RIGHT}),
               "--roster", roster, "--column", "Lab 1")
    assert desk.table("upload.csv")[1] == ["owl", "10", comment, "SMART_TEXT"]
    assert "1. Import upload.csv into Blackboard" in desk.screen


def test_blackboard_comments_that_the_export_hides_are_left_alone(desk):
    path = desk.download({"Lab 1_owl_attempt_2026-03-01-10-00-00_sums.py": RIGHT})
    header = "Username,Last Access,Lab 1 [Total Pts: 10 Score] |600001"
    desk.grade(path, "--roster", desk.file("roster.csv", f"{header}\nowl,,7\n"))
    assert "as text, worth 0 points" in desk.screen
    desk.grade(path, "--column", "Lab 1")
    assert desk.table("upload.csv")[1:] == [["owl", "10"]] and "with the comments" in desk.screen
    roster = desk.file("roster.csv", f"{header},Feedback to Learner\nowl,,7,\n")
    desk.grade(path, "--roster", roster)
    assert "Score: 10/10" in desk.table("upload.csv")[1][2]


def test_work_that_cannot_be_read_is_uploaded_only_once_staff_decide(desk):
    desk.set_policy("archive_mb = 1000", "archive_mb = 0.001")
    path = desk.download({"owl/sums.py": RIGHT, "fox.zip": b"PK and then nothing",
                          "hare.zip": zipped({"sums.py": RIGHT, "data.txt": "word\n" * 1000})},
                         "folder")
    desk.grade(path, "--roster", desk.file("roster.csv", "username\nowl\nfox\nhare\n"))
    assert desk.table("upload.csv")[1:] == [["owl", "10"]] and ": fox, hare." in desk.screen
    desk.grade(path, "--adjust", desk.file("adjust.csv", HEADER + "fox,x,set 0,Not a zip\n"))
    assert desk.table("upload.csv")[1:] == [["fox", "0"], ["owl", "10"]]


def test_clones_match_without_their_prefix_and_formulas_stay_text(desk):
    path = desk.download({"lab1-owl/sums.py": RIGHT, "lab1-007/sums.py": HALF_RIGHT})
    roster = desk.file("roster.csv", "Name,Username\n=1+1,owl\n@Student B,7\n")
    assert column(desk.grade(path, "--roster", roster), "student") == {
        "lab1-owl": "'=1+1", "lab1-007": "'@Student B"}
    assert desk.table("upload.csv")[1:] == [["'=1+1", "owl", "10"], ["'@Student B", "7", "6"]]


@pytest.mark.parametrize("content, message", [
    ("Name,Mark\nStudent A,1\n", "no header row"),
    ("Name,ID\nStudent A,1.23E+11\n", "line 2: a spreadsheet has rounded the id"),
    ("Name,ID\nStudent A,1\nStudent B,01\n", "line 3: 'Student B' has the id of 'Student A'"),
    (b"PK\x03\x04\x14\x00", "save it as CSV"),
])
def test_a_bad_roster_is_named(desk, content, message):
    roster = desk.file("roster.csv", content)
    assert message in desk.refusal(desk.download(CANVAS_FILES), "--roster", roster)


def test_zeros_that_a_spreadsheet_dropped_from_an_id_are_put_back(desk):
    path = desk.download({"007/sums.py": RIGHT, "008/sums.py": RIGHT, "9/sums.py": RIGHT})
    desk.grade(path, "--roster", desk.file("roster.csv", "Username\n7\n008\n9.0\n"))
    assert sorted(desk.table("upload.csv")[1:]) == [["007", "10"], ["008", "10"], ["9", "10"]]


@pytest.mark.parametrize("title, new", [("Midterm", "Small language model x"),
                                        ("Small language model x", "Small language model x v2")])
def test_a_lone_empty_column_with_the_same_points_is_not_taken(desk, title, new):
    roster = desk.file("roster.csv", f"Student,ID,Section,{title} (7)\nPoints Possible,,,10\n"
                                     "É,1001,One,\n")
    desk.grade(desk.download(CANVAS_FILES), "--roster", roster)
    assert (desk.out / "upload.csv").read_text("utf-8").startswith(f"Student,ID,Section,{new}\n")


@pytest.mark.parametrize("maximum, cells", [("33.333", ["33.333", "33.33"]), ("0", ["0", "10"]),
                                            ('"1,000.00"', ["1000", "1000"]), ("", ["10"])])
def test_a_named_column_keeps_its_maximum(desk, maximum, cells):
    path = desk.download(CANVAS_FILES)
    roster = desk.file("roster.csv", "Student,ID,Section,Lab 11 (7)\n"
                                     f"Points Possible,,,{maximum}\nA,1001,One,\n")
    desk.grade(path, "--roster", roster, "--column", "Lab 11")
    assert [row[-1] for row in desk.table("upload.csv")[1:]] == cells
    assert "must name one" in desk.refusal(path, "--roster", roster, "--column", "Lab 1.1")


def worksheet(desk, groups):
    rows = [f'Participant {number},Student {number},{group},,10,\n'
            for number, group in groups.items()]
    return desk.file("roster.csv", "Identifier,Full name,Group,Grade,Maximum Grade,"
                                   "Feedback comments\n" + "".join(rows))


@pytest.mark.parametrize("mode", ["/", "_"])
def test_a_moodle_groups_grade_goes_to_its_members(desk, mode):
    path = desk.download({f"{team}_assignsubmission_file{mode}sums.py": code for team, code in {
        "Ramp;D 1.1_12": RIGHT, "Student 11_11": HALF_RIGHT, "Default group": WRONG,
        "Disbanded_15": RIGHT}.items()})
    roster = worksheet(desk, {11: "R&D_1.1", 12: "Student 11", 13: "R&D_1.1", 14: "Default group",
                              15: "R&D_11"})
    rows = desk.grade(path, "--roster", roster)
    assert [(row[0][-2:], row[3]) for row in desk.table("upload.csv")[1:]] == [
        ("11", "10"), ("12", "6"), ("13", "10"), ("14", "0")]
    assert rows["15"]["status"] == "no submission" and rows["Disbanded_15"]["total"] == "10"
    assert desk.grade(path) == rows


@pytest.mark.parametrize("roster", ["Identifier,Full name,Grade\nParticipant 12,Student B,\n",
                                    "id,name\n12,Student B\n"])
def test_a_groups_number_is_no_participants_where_the_roster_has_no_groups(desk, roster):
    desk.grade(desk.download({"Team B_12_assignsubmission_file/sums.py": RIGHT}),
               "--roster", desk.file("roster.csv", roster))
    assert desk.table("upload.csv")[1:] == [] and "add a Group column" in desk.screen


def test_students_in_groups_may_hand_in_alone(desk):
    path = desk.download({"user11 Student 11_11_assignsubmission_file/sums.py": RIGHT,
                          "Participant_12_assignsubmission_file/sums.py": HALF_RIGHT})
    rows = desk.grade(path, "--roster", worksheet(desk, {11: "Red", 12: "Red"}))
    assert column(rows) == {"11": "10", "12": "6"}


def test_a_canvas_group_needs_a_group_column(desk):
    path = desk.download({"team_101_1002_50002_sums.py": RIGHT})
    roster = "Student,ID,Section,{}\nX,1001,One,Team_101\nY,1002,One,Team_101\nZ,101,One,Other\n"
    rows = desk.grade(path, "--roster", desk.file("roster.csv", roster.format("Notes")))
    assert column(rows) == {"1001": "0", "1002": "10", "101": "0"}
    assert "add a Group column" in desk.screen and "may be in a group" in rows["1001"]["notes"]
    assert [row[1] for row in desk.table("upload.csv")[2:]] == ["1002"]
    rows = desk.grade(path, "--roster", desk.file("roster.csv", roster.format("Group")))
    assert column(rows) == {"1001": "10", "1002": "10", "101": "0"}


@pytest.mark.parametrize("layout", [
    "{name}/sums.py", "{name}_100{number}_5000{number}_sums.py",
    "{name}_{number}_assignsubmission_file/sums.py",
    "{number}-9 - {name} - Mar 1, 2026 120 PM/sums.py",
    "Lab_{name}_attempt_2026-03-01-10-00-00_sums.py"])
def test_names_in_any_script_and_normal_form(desk, layout):
    # The first two differ only in a vowel mark.
    names = ["छात्र", "छात्रा", "นักเรียน", "élève", "학생", "دانش\u200cآموز", "学生\u3000甲"]
    path = desk.download({layout.format(name=normalize("NFD", name), number=number):
                          RIGHT if number else HALF_RIGHT for number, name in enumerate(names)})
    roster = "Name,Username\n" + "".join(f"{name},{name}\n" for name in names)
    desk.grade(path, "--roster", desk.file("roster.csv", roster))
    assert {row[0]: row[2] for row in desk.table("upload.csv")[1:]} == (
        dict.fromkeys(names, "10") | {names[0]: "6"})
    if layout == "{name}/sums.py":
        assert [desk.report(name)["score"] for name in names[:5]] == [6, 10, 10, 10, 10]


def test_control_characters_in_a_roster_reach_no_file(desk):
    roster = desk.file("roster.csv", 'Name,Username\n"\x1b=Student\nA\u202e\x07",owl\x08\x1b[0m\n'
                                     "Student\x9bB,fox\x7f\n")
    rows = desk.grade(desk.download({"owl/sums.py": RIGHT}), "--roster", roster)
    assert column(rows, "student") == {"owl": "'=Student A", "fox": "StudentB"}
    for name in ("upload.csv", "gradebook.csv", "index.html", "reports/owl.html"):
        assert set(desk.page(name)).isdisjoint("\x1b\u202e\x07\x08\x9b\x7f")
