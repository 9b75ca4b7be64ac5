"""Each kind of download is recognised, and each file reaches its student."""
import sys
import zipfile

import pytest
from class_harness import HALF_RIGHT, RIGHT, WRONG, column, write
from harness import ROOT, slm, zipped

both_forms = pytest.mark.parametrize("form", ["zip", "folder"])


@both_forms
def test_folders_archives_and_clones(desk, form):
    files = {"student-a/sums.py": RIGHT, "student-a/.git/sums.py": WRONG,
             "student-b.zip": zipped({"work/sums.py": HALF_RIGHT}),
             "student-c.zip": b"PK and then nothing", "student-d/essay.pdf": "",
             "marking scheme.pdf": "", ".DS_Store": ""}
    rows = desk.grade(desk.download({f"wrapper/{name}": files[name] for name in files}, form))
    assert [(row["id"], row["total"], row["status"]) for row in rows.values()] == [
        ("student-a", "10", "graded"), ("student-b", "6", "graded"),
        ("student-c", "0", "unreadable"), ("student-d", "0", "empty")]
    assert "marking scheme.pdf" in desk.screen and "marking scheme.pdf" in desk.page("index.html")
    assert ".DS_Store" not in desk.screen


def test_a_clone_of_the_whole_kit_is_one_student(desk):
    kit = {f"student-a/{path.relative_to(folder.parent)}": path.read_bytes()
           for folder in (*desk.course.iterdir(), ROOT / "grader")
           for path in folder.rglob("*") if path.is_file()}
    path = desk.download(kit | {"student-a/starter/sums.py": HALF_RIGHT}, "folder")
    assert column(desk.grade(path)) == {"student-a": "6"}
    assert desk.report("student-a")["notes"] == []
    assert "Found no class" in desk.refusal(path / "student-a")


def test_canvas(desk):
    rows = desk.grade(desk.download({
        "astudent_1001_50001_sums-1.py": RIGHT,
        "béstudent_LATE_1002_50002_my_2_3_work.zip": zipped({"sums.py": HALF_RIGHT}),
        "team_1_1003_50003_sums.py": RIGHT, "dstudent_1004_text.html": "<p>See my email.</p>",
        "LATE_anon_aB3dE_50005_sums.py": RIGHT, "stray.zip": ""}))
    assert column(rows) == {"1001": "10", "1002": "6", "1003": "10", "1004": "0", "aB3dE": "10"}
    assert rows["1002"]["student"] == "béstudent"
    assert rows["1002"]["notes"] == "marked late by the LMS"
    assert "(Canvas)" in desk.screen and "stray.zip" in desk.screen


def test_moodle(desk):
    rows = desk.grade(desk.download({
        "Student A_3001_assignsubmission_file/sums.py": RIGHT,
        "Student A_3001_assignsubmission_onlinetext/onlinetext.html": "",
        "Student B_3002_assignsubmission_file_/src/sums.py": HALF_RIGHT,
        "Student C_3003_assignsubmission_file_sums.py": RIGHT,
        "Default team_assignsubmission_file/sums.py": WRONG}))
    assert column(rows) == {"3001": "10", "3002": "6", "3003": "10", "Default team": "0"}
    assert rows["3002"]["student"] == "Student B"


@both_forms
def test_brightspace_takes_the_newest_attempt(desk, form):
    rows = desk.grade(desk.download({
        "4001-9001 - Student A - Mar 1, 2026 1230 PM/sums.py": WRONG,
        "4001-9001 - Student A - Mar 1, 2026 120 PM/sums.py": RIGHT,
        "4002-9001 - Student B-C - Apr 2, 2026 905 AM - sums - Copy.py": HALF_RIGHT,
        "4002-9001 - Student B-C - Mar 30, 2026 1159 PM - sums.py": RIGHT,
        "index.html": ""}, form))
    assert column(rows) == {"4001": "10", "4002": "6"}
    assert rows["4002"]["student"] == "Student B-C"
    assert "nobody" not in desk.screen


def test_dates_in_doubt_are_not_guessed(desk):
    path = desk.download({f"4001-9001 - Student A - {day} 2026 1320/sums.py": RIGHT
                          for day in ("1 mars", "2 avril")})
    assert "Cannot read the dates of Student A" in desk.refusal(path)


def test_blackboard(desk):
    first, second = (f"Lab_1_student_a_attempt_2026-03-0{day}-10-00-00" for day in (1, 2))
    receipt = ("Name: Student A (student_a)\r\nAssignment: Lab_1\r\n\r\nFiles:\r\n"
               f"\tOriginal filename: sums.py\r\n\tFilename: {second}_su2ms.py\r\n")
    rows = desk.grade(desk.download({
        f"{first}_sums.py": WRONG, f"{second}_su2ms.py": RIGHT, f"{second}.txt": receipt,
        "Lab_1_student-b_attempt_2026-03-01-10-00-00_sums.py": HALF_RIGHT}))
    assert column(rows) == {"student_a": "10", "student-b": "6"}
    assert rows["student_a"]["student"] == "Student A"


GRADESCOPE = """---
submission_1:
  :submitters:
  - :name: Student A
    :sid: 00123
    :email: a@example.edu
  - :name: Student B
    :email: b@example.edu
  :created_at: 2026-03-01 18:00:00.000000000 Z
  :results:
    output: 'A quoted text

      ...
      :name: not a field

'
  :history:
  - :submitters: []
    :results:
      score: 1.0
    :status: processed
  - :submitters: []
    :status: failed
...
submission_2:
  :submitters:
  - :name: Student C
    :sid: '3'
  :created_at: 2026-03-01 10:00:00.000000000 -08:00
  :history: []
"""


@both_forms
def test_gradescope(desk, form):
    desk.set_policy("free = 10", "free = 1")
    files = {"submission_metadata.yml": GRADESCOPE, "submission_1/sums.py": RIGHT,
             "submission_2/sums.py": HALF_RIGHT, "submission_3/sums.py": RIGHT}
    rows = desk.grade(desk.download(
        {f"assignment_7_export/{name}": files[name] for name in files}, form))
    assert column(rows) == {"00123": "8", "b@example.edu": "8", "3": "6"}
    assert "submission_3" in desk.screen


def test_gradescopes_earlier_attempts_count_only_for_the_parts_that_they_held(desk):
    desk.set_policy("free = 10", "free = 1")
    index = """submission_1:
  :submitters:
  - :name: owl
  :results:
    output: |
      extra_data:
        uncounted:
          format: 1
          faults: [0, 1, 2, 3]
    extra_data:
      uncounted:
        format: 1
        faults:
        - 2
        absent:
          y:
          - 0
          - 1
    tests: []
  :history:
""" + "".join(f"""  - :created_at: 2026-03-0{day} 10:00:00.000000000 Z
    :results:
      extra_data:
        other: *dropped
    :status: {"failed" if day == 3 else "processed"}
""" for day in (4, 3, 2, 1))
    path = desk.download({"submission_metadata.yml": index, "submission_1/sums.py": RIGHT,
                          "submission_1/essay.md": "Words."})
    row = desk.grade(path, "--part", "x", "--part", "y")["owl"]
    assert (row["x.penalty"], row["y.penalty"]) == ("6", "2")


def test_a_path_that_points_outside_costs_one_row(desk):
    rows = desk.grade(desk.download({"student-a/sums.py": RIGHT, "../sums.py": RIGHT,
                                     "student-b/../../sums.py": RIGHT}))
    assert column(rows, "status") == {"student-a": "graded", "student-b": "unreadable"}
    assert "'..'" in desk.screen


@pytest.mark.skipif(sys.platform != "linux", reason="needs names that are not UTF-8")
def test_odd_names_get_a_row_and_files_of_their_own(desk):
    names = ["caf\udce9", "=1+1", "a b", "a_b", "A_B", "x" * 250]
    files = {f"{name}/\udcff/sums.py": RIGHT for name in names} | {"\udcff.pdf": ""}
    assert list(column(desk.grade(desk.download(files, "folder"))).values()) == ["10"] * 6
    assert len({path.name.lower() for path in desk.out.glob("reports/*.json")}) == 6


@pytest.mark.parametrize("files, name, message", [
    ({}, "nowhere", "There is no folder or zip"),
    ({"class.zip": "half a download"}, "class.zip", "cannot be read as a zip"),
    ({"one/sums.py": RIGHT, "one/test_files/a.txt": ""}, "one", "`slm grade` grades one"),
    ({"export/submission_metadata.yml": "submission_1:\n  :submitters: [\n"}, "export",
     "submission_metadata.yml cannot be read"),
])
def test_what_is_no_class_is_refused(desk, files, name, message):
    assert message in desk.refusal(write(desk.folder, files) / name)
    assert not desk.out.exists()


@pytest.mark.parametrize("names", [
    ["src/sums.py", "tests/test_sums.py", "docs/notes.md"], ["sums.py", "experiments/sums.py"],
    ["v1/sums.py", "v2/sums.py"], ["student-a/sums.py"],
    ["student-a/src/sums.py", "student-a/tests/test_sums.py"]])
def test_one_students_zip_is_no_class(desk, names):
    path = desk.file("upload.zip", zipped(dict.fromkeys(names, RIGHT)))
    assert "`slm grade`" in desk.refusal(path)
    assert not desk.out.exists()


def test_a_lone_students_src_and_tests_are_not_two_students(desk):
    path = desk.download({"student-a/src/sums.py": RIGHT, "student-a/tests/test_sums.py": ""},
                         "folder")
    assert column(desk.grade(path)) == {"student-a": "10"}
    assert "`slm grade`" in desk.refusal(path / "student-a")


PEAK_MB = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1000)"""


@pytest.mark.skipif(sys.platform != "linux", reason="ru_maxrss is in kB only on Linux")
def test_a_large_zip_inside_the_download_is_not_held_in_memory(desk):
    path = desk.folder / "download.zip"
    with (zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as outer,
          outer.open("student-a.zip", "w") as stream, zipfile.ZipFile(stream, "w") as inner):
        inner.writestr("sums.py", RIGHT)
        for number in range(30):
            inner.writestr(f"video{number}.mp4", bytes(10_000_000))
    run = slm("class", path, "--out", desk.out, cwd=desk.course,
              prefix=[sys.executable, "-c", PEAK_MB])
    assert column(desk.gradebook()) == {"student-a": "10"}
    assert int(run.stdout.split()[-1]) < 250
