"""Follows docs/adding-a-part.md to the letter, in a copy of the course."""
import re

from harness import ROOT, Graded, copy_course, edit, slm

FILE_IN_PAGE = re.compile(r"^`(\S+)`:\n\n```\w+\n(.*?)^```", re.MULTILINE | re.DOTALL)


def test_the_page_adds_a_sound_part(tmp_path):
    course = copy_course(tmp_path)
    for name, text in FILE_IN_PAGE.findall((ROOT / "docs/adding-a-part.md").read_text("utf-8")):
        (course / name).parent.mkdir(exist_ok=True)
        (course / name).write_text(text, "utf-8")
    verified = slm("verify", "--part", "x", cwd=course)
    assert verified.returncode == 0, verified.stdout + verified.stderr
    edit(course / "assignment/course.toml", 'parts = ["a", "b"]', 'parts = ["x"]')
    assert Graded("solution", cwd=course).score == 10
    assert "variety is not written yet" in Graded("starter", cwd=course).screen
