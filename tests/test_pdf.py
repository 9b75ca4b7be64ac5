"""The PDF that carries feedback to a student who handed in nothing else."""
import shutil
import subprocess

import pytest

from grader.lms.documents import WRITERS

LINES = ['#read("marks.csv") $x$ ``` \\', "José Привет Ελλάδα ✓", "w" * 300,
         *(f"line {number}" for number in range(150))]


def test_equal_texts_give_equal_files():
    assert WRITERS[".pdf"](LINES) == WRITERS[".pdf"](LINES) != WRITERS[".pdf"](LINES[1:])


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs Poppler's pdftotext")
def test_all_the_text_is_on_the_pages_as_it_was_written():
    text = subprocess.run(["pdftotext", "-raw", "-", "-"], input=WRITERS[".pdf"](LINES),
                          capture_output=True, check=True).stdout.decode()
    assert "".join(text.split()) == "".join("".join(LINES).split()) and text.count("\f") > 1
