"""Right code earns everything however its files are laid out and named."""
import json

import pytest

from harness import FILES, SOLUTION, Graded, append, copy_solution, edit, points, slm, zipped

MODEL = (SOLUTION / "counting_model.py").read_text("utf-8")
NOTEBOOK = "counting_model.ipynb"


def test_a_zip_from_dropbox(tmp_path):
    files = {name: (SOLUTION / name).read_bytes() for name in FILES}
    (tmp_path / "work.zip").write_bytes(zipped({"/": b"", **files}))
    assert Graded(tmp_path / "work.zip").score == points()


@pytest.mark.parametrize("place, opened", [
    ("starter/mine.txt", '"starter/mine.txt"'),
    ("starter/data/mine.txt", '"starter/data/mine.txt"'),
    ("data/mine.txt", 'Path(__file__).parent.parent / "data" / "mine.txt"')])
def test_a_text_is_found_as_from_the_top_folder(tmp_path, place, opened):
    append(copy_solution(tmp_path / "starter") / "test_tokenizer.py",
           "def test_mine():\n    from pathlib import Path\n"
           f"    path = Path({opened})\n    assert Tokenizer.get_tokens_from_file(path) == ['hi']")
    (tmp_path / place).parent.mkdir(exist_ok=True)
    (tmp_path / place).write_text("hi")
    assert Graded(tmp_path, "--part", "a").score == points("a")


def test_a_test_may_need_its_texts_bom_and_line_ends(work):
    (work / "marked.txt").write_bytes(b"\xef\xbb\xbfhi\r\n")
    append(work / "test_tokenizer.py", '''
def test_mark():
    assert len(open("marked.txt", "rb").read()) == 7
    assert Tokenizer.get_tokens_from_file("marked.txt") == ["hi"]''')
    assert Graded(work, "--part", "a").score == points("a")


SETS_WORD = ("import pytest\n@pytest.fixture(autouse=True)\ndef word(monkeypatch):\n"
             "    monkeypatch.setenv('WORD', 'hi')\n")


@pytest.mark.parametrize("files", [
    {"work/conftest.py": SETS_WORD}, {"conftest.py": SETS_WORD},
    {"work/conftest.py": "from shared import *\n", "work/shared.py": SETS_WORD},
    {"work/conftest.py": "pytest_plugins = ['shared']\n", "work/shared.py": SETS_WORD},
    {"conftest.py": SETS_WORD, "work/conftest.py": "import not_installed\n"}])
def test_a_fixture_that_no_test_names(tmp_path, files):
    append(copy_solution(tmp_path / "work") / "test_word_node.py",
           "def test_word():\n    assert WordNode(__import__('os').environ['WORD'])")
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert Graded(tmp_path, "--part", "a").score == points("a")


@pytest.mark.parametrize("inside, outside", [
    ("from .tokenizer import Tokenizer", "from src.tokenizer import Tokenizer"),
    ("from src.tokenizer import Tokenizer", "from ..src.tokenizer import Tokenizer"),
    ("from .tokenizer import Tokenizer", "from src import Tokenizer"),
    ("from .tokenizer import Tokenizer", "from project.src.tokenizer import Tokenizer")])
def test_a_package_with_its_tests_beside_it(tmp_path, inside, outside):
    code = copy_solution(tmp_path / "project/src", FILES[:3])
    tests = copy_solution(tmp_path / "project/tests", FILES[3:])
    (code / "__init__.py").write_text("from .small_language_model import SmallLanguageModel\n"
                                      "from .tokenizer import Tokenizer\n\n"
                                      '__all__ = ["SmallLanguageModel", "Tokenizer"]\n')
    edit(code / "small_language_model.py", "from tokenizer import Tokenizer", inside)
    edit(tests / "test_tokenizer.py", "from tokenizer import Tokenizer", outside)
    graded = Graded(tmp_path)
    assert graded.score == points(), graded.screen


def test_one_projects_zip_is_no_class(tmp_path):
    (tmp_path / "work.zip").write_bytes(zipped({
        f"{'tests' if name.startswith('test') else 'src'}/{name}": (SOLUTION / name).read_bytes()
        for name in FILES}))
    run = slm("class", tmp_path / "work.zip", "--out", tmp_path / "out")
    assert run.returncode == 2 and "slm grade" in run.stderr


@pytest.mark.parametrize("name, other", [
    ("tokenizer.py", "tokeniser.py"), ("word_node.py", "WordNode.py"),
    ("test_tokenizer.py", "tokenizer_tests.py"), ("tokenizer.py", "my_tokenizer_final.py"),
    ("small_language_model.py", "small_langauge_model.py")])
def test_a_near_name_is_named(work, name, other):
    (work / name).rename(work / other)
    assert f"{other} was handed in. If it is meant to be {name}" in Graded(work).screen


def save(folder, cells, name=NOTEBOOK):
    (folder / name).write_text(json.dumps(
        {"cells": [{"cell_type": "code", "source": cell} for cell in cells]}))
    return folder


@pytest.mark.parametrize("cells", [
    ["import nltk, re, random", MODEL.replace("import random\nimport re\n", "")],
    ["import asyncio\nawait asyncio.sleep(0)\n" + MODEL],
    [" import os\n" + MODEL],
    ["import pandas as pd\nalice = open('alice.txt').read()",
     MODEL.replace("def clean(text: str)", "def clean(text: pd.Series = alice[:99])")],
], ids=["missing library", "await", "stray space", "own data as a default"])
def test_a_notebook_that_ipython_runs(tmp_path, cells):
    assert cells[-1] != MODEL
    assert Graded(save(tmp_path, cells), "--part", "c").score == points("c")


def test_a_constant_that_an_experiment_sets_again_is_named(tmp_path):
    graded = Graded(save(tmp_path, [MODEL, 'PUNCTUATION = ".,"']), "--part", "c")
    assert graded.score == points("c") and "cell 2, sets PUNCTUATION again" in graded.screen


@pytest.mark.parametrize("name", ["counting_model-Copy1.ipynb", "Copia_de_counting_model.ipynb",
                                  "Untitled3.ipynb"])
def test_the_notebook_that_holds_the_work_is_taken_whatever_its_name(tmp_path, name):
    save(tmp_path, ["print(1)"], "scratch.ipynb")
    assert Graded(save(tmp_path, [MODEL], name), "--part", "c").score == points("c")


def test_a_stray_notebook_hands_nothing_in(tmp_path):
    assert not Graded(save(tmp_path, ["1"], "notes.ipynb"), "--part", "c").part("c")["handed_in"]
