"""Files as students hand them in score the same as clean ones."""
import io
import shutil
import tarfile

import pytest

from harness import FILES, SOLUTION, Graded, edit, points, slm, zipped

CLEAN = {name: (SOLUTION / name).read_bytes() for name in FILES}
CLUTTER = {"__MACOSX/work/._tokenizer.py": b"\0\5\26\7", "work/._word_node.py": b"\0\5\26\7",
           "work/.git/tokenizer.py": b"x", "work/.DS_Store": b"\0", "work/Thumbs.db": b"\0",
           "work/env/lib/site-packages/tokenizer.py": b"x",
           **{f"work/.venv/lib/module{number}.py": b"x" for number in range(3000)}}


def tarred(files, links=()):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
        for name, target in links:
            member = tarfile.TarInfo(name)
            member.type, member.linkname = tarfile.SYMTYPE, target
            archive.addfile(member)
    return stream.getvalue()


def under(prefix):
    return {prefix + name: content for name, content in CLEAN.items()}


def grade(tmp_path, content, name="upload.zip"):
    (tmp_path / name).write_bytes(content)
    return Graded(tmp_path / name)


UPLOADS = {
    "clutter": lambda: zipped(under("work/") | CLUTTER),
    "accents": lambda: zipped(under("mes élèves/devoir 1/final/")),
    "backslashes": lambda: zipped({"work\\": b""} | under("work\\")),
    "tar": lambda: tarred(under("./work/"), [("./work/.venv/bin/python", "/usr/bin/python3")]),
    "zip in zip": lambda: zipped({"inner.zip": zipped(CLEAN), "notes.pdf": b"%PDF"}),
    "broken stray": lambda: zipped(CLEAN | {"old.zip": b"PK?"}),
    "bom and crlf": lambda: zipped({name: b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n")
                                    for name, content in CLEAN.items()}),
    "tests apart": lambda: zipped({("tests/" if "test" in name else "src/") + name: content
                                   for name, content in CLEAN.items()}),
    "a package": lambda: zipped(CLEAN | {"__init__.py": b""}),
    "same twice": lambda: zipped(CLEAN | {"tokenizer (1).py": CLEAN["tokenizer.py"]}),
    "older backup": lambda: zipped(CLEAN | {"old/tokenizer.py": b"pass\n"}),
    "versions": lambda: zipped(under("v1/") | under("v2/") | under("project_old/")),
    "named copies": lambda: zipped(CLEAN | under("monday/") | under("tuesday/")),
    "canvas": lambda: zipped(under("छात्रा_LATE_1001_50001_")),
    "like canvas": lambda: zipped(CLEAN | {"run_1_2_log.txt": b"", "run_3_4_log.txt": b""}),
    "flat moodle": lambda: zipped(under("Student A_3001_assignsubmission_file_")),
    "blackboard": lambda: zipped(under("Lab_a_attempt_2026-03-02-10-00-00_") | {
        "Lab_a_attempt_2026-03-01-10-00-00_tokenizer.py": b"pass\n"}),
    "brightspace": lambda: zipped({
        f"1-9 - Student A - Mar 1, 2026 12{minute} PM/{name}": CLEAN[name]
        for minute, name in enumerate(CLEAN)
    } | {"1-9 - Student A - Mar 1, 2026 900 AM/tokenizer.py": b"pass\n"}),
    "odd names": lambda: zipped(CLEAN | {"a.py/b.py": b"", "a.py": b"", "x" * 300 + ".txt": b"",
                                         "test_files": b"", "\x1b[2J.txt": b""}),
}


@pytest.mark.parametrize("kind", UPLOADS)
def test_an_upload_scores_as_the_clean_files_do(tmp_path, kind):
    assert grade(tmp_path, UPLOADS[kind](), "devoir é.zip").score == points()


@pytest.mark.parametrize("names", [
    ["Tokenizer.PY", "word_node (1).py", "small_language_model(2).py", "test_tokenizer-1.py",
     "test_word_node copy 2.py"],
    ["tokenizer - Copy.py", "word_node.py.txt", "small_language_model (1)-2.py",
     "test_tokenizer-0b7e3f0a-1c2d-4e5f-8a9b-0c1d2e3f4a5b.py",
     "test_word_node - 2026-03-01T101500.123.py"],
])
def test_a_renamed_file_is_found_and_the_report_says_so(work, names):
    for expected, name in zip(FILES, names):
        (work / expected).rename(work / name)
    graded = Graded(work)
    assert graded.score == points()
    for expected, name in zip(FILES, names):
        assert f"Renamed {name} to {expected}." in graded.screen


def test_imports_still_work_under_the_letter_case_that_was_handed_in(work):
    (work / "tokenizer.py").rename(work / "Tokenizer.py")
    for name in ("test_tokenizer.py", "small_language_model.py"):
        edit(work / name, "from tokenizer ", "from Tokenizer ")
    assert Graded(work).score == points()


def test_an_archive_of_another_kind_is_named(tmp_path):
    (tmp_path / "work.7z").write_bytes(b"7z")
    assert "work.7z is not a zip" in Graded(tmp_path).screen


def test_a_helper_with_a_copy_suffix_is_found(work):
    (work / "Marks-1.py").write_text('ENDING_MARKS = {".", "!", "?"}\n')
    edit(work / "word_node.py", 'ENDING_MARKS = {".", "!", "?"}', "from marks import ENDING_MARKS")
    assert Graded(work).score == points()


def test_large_texts_that_were_handed_in_are_not_held_against_the_code(work):
    for number in range(4):
        (work / f"book{number}.txt").write_bytes(b"word " * 2_000_000)
    assert Graded(work).score == points()


def test_two_candidates_are_named(work):
    shutil.copy(work / "tokenizer.py", work / "tokenizer (1).py")
    edit(work / "tokenizer (1).py", "Part a", "Part A")
    graded = Graded(work)
    assert graded.score == 0 and "Both tokenizer.py and tokenizer (1).py" in graded.screen


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_source_that_is_not_utf8_is_named_with_the_cure(work, encoding):
    (work / "tokenizer.py").write_text(CLEAN["tokenizer.py"].decode(), encoding)
    fault, = Graded(work).failures("compile")
    assert fault["file"] == "tokenizer.py" and "save it again as UTF-8" in fault["message"]


def nested(levels):
    return zipped({"inner.zip": nested(levels - 1)} if levels else CLEAN)


REFUSED = {
    "cannot be read": lambda: zipped(CLEAN)[:-200],
    "Make a new zip": lambda: b"",
    "hand that in": lambda: tarred(CLEAN)[:500],
    "../escaped.py": lambda: zipped(CLEAN | {"../escaped.py": b""}),
    "C:/escaped.py": lambda: zipped(CLEAN | {"C:\\escaped.py": b""}),
    "/escaped.py": lambda: tarred(CLEAN | {"/escaped.py": b""}),
    "points outside": lambda: zipped(CLEAN | {"inner.zip": zipped({"../escaped.py": b""})}),
    "more than 50 MB": lambda: zipped(CLEAN | {"bomb.txt": bytes(51_000_000)}),
    "more than 1,000": lambda: zipped(CLEAN | {f"{number}.txt": b"" for number in range(1000)}),
    "more than 20 deep": lambda: zipped(under("a/" * 21)),
    "more than 3 deep": lambda: nested(3),
}


@pytest.mark.parametrize("told", REFUSED)
def test_a_broken_or_dangerous_archive_is_refused_with_the_reason(tmp_path, told):
    graded = grade(tmp_path, REFUSED[told]())
    assert (graded.score, graded.report["max_score"]) == (0, points())
    assert told in graded.report["problem"] and told in graded.screen
    assert ".zip" in graded.report["problem"]


@pytest.mark.parametrize("layout", [
    "student-{}/", "download/lab1-{}/src/", "assignment_7_export/submission_{}/",
    "student_100{0}_5000{0}_", "Student_{}_assignsubmission_file/",
    "Student_{}_assignsubmission_file_", "{}-9 - Student - Mar 1, 2026 120 PM/",
    "Lab_student-{}_attempt_2026-03-01-10-00-00_"])
@pytest.mark.parametrize("students", [2, 300])
def test_a_class_is_not_graded_as_one_submission(tmp_path, layout, students):
    (tmp_path / "class.zip").write_bytes(zipped({
        layout.format(number) + name: b"" for number in range(students) for name in FILES}))
    run = slm("grade", tmp_path / "class.zip")
    assert run.returncode == 2 and "`slm class`" in run.stderr


def test_a_folder_of_students_zips_is_not_graded_as_one_submission(tmp_path):
    for name in ("student-a.zip", "student-b.zip"):
        (tmp_path / name).write_bytes(zipped(CLEAN))
    run = slm("grade", tmp_path)
    assert run.returncode == 2 and "student-a.zip and student-b.zip" in run.stderr
