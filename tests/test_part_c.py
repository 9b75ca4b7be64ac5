"""Part c through the command line: modules, notebooks, and the known answers."""
import ast
import json
import random
import shutil
import subprocess
import sys

import pytest

from counting_harness import STYLES, book, reference
from harness import ROOT, SOLUTION, Graded, copy_solution, edit, points

pytestmark = pytest.mark.slow
NOTEBOOK = "counting_model.ipynb"
STARTER = ROOT / "starter" / NOTEBOOK
SOURCE = (SOLUTION / "counting_model.py").read_text("utf-8")
# The reference with a cell for each statement.
CELLS = [ast.get_source_segment(SOURCE, node) for node in ast.parse(SOURCE).body]


def save(folder, cells, name=NOTEBOOK):
    prose = {"cell_type": "markdown", "metadata": {}, "source": "def clean(: is only prose here"}
    code = [{"cell_type": "code", "metadata": {}, "execution_count": 7,
             "outputs": [{"output_type": "display_data", "data": {"x": float("nan")}}],
             "source": cell.splitlines(keepends=True)} for cell in cells]
    text = json.dumps({"nbformat": 4, "metadata": {}, "cells": [prose, *code]}, indent=1)
    (folder / name).write_text(text, "utf-8-sig", newline="\r\n")
    return folder


def changed(old, new):
    """Give the cells with one edit, and the number that an editor shows for the edited cell."""
    (index,) = [index for index, cell in enumerate(CELLS) if old in cell]
    return [cell.replace(old, new) for cell in CELLS], index + 2


def grade(path):
    return Graded(path, "--part", "c")


@pytest.mark.parametrize("style", STYLES, ids=lambda path: path.name)
def test_right_code_in_any_style_earns_everything(style):
    assert grade(style).score == points("c")


def test_the_starter_filled_in_runs_from_top_to_bottom_and_earns_everything(tmp_path):
    cells = ["".join(cell["source"]) for cell in json.loads(STARTER.read_bytes())["cells"]
             if cell["cell_type"] == "code"]
    written = {cell.partition("(")[0]: cell for cell in CELLS if cell.startswith("def ")}
    filled = [written.pop(cell.partition("(")[0], cell) for cell in cells]
    filled[1:1] = [*(cell for cell in CELLS if not cell.startswith("def ")), *written.values()]
    shutil.copytree(ROOT / "test_files", tmp_path / "test_files")
    (folder := tmp_path / "starter").mkdir()
    program = "\n".join(cell for cell in filled if "\n!" not in cell)  # Only Jupyter runs that.
    subprocess.run([sys.executable, "-X", "utf8", "-"], input=program.encode(),
                   cwd=folder, check=True)
    assert (folder / "top_words.png").is_file()
    assert grade(save(folder, filled)).score == points("c")


def test_a_notebook_as_students_leave_it_earns_everything(tmp_path):
    cells, _ = changed("    plt.close(figure)", "    display(figure)\n    %time plt.close(figure)")
    cells = [cell.replace("PUNCTUATION = '.,", "MARKS = ['.']\nMARKS.append(',')\n"
                          "PUNCTUATION = ''.join(MARKS)\nPUNCTUATION += '")
             .replace("def top_words(words: list[str]", "%%time\ndef top_words(words: 'List[str]'")
             for cell in cells]
    before = [
        "%matplotlib inline\n!pip install pandas\nimport pandas as pd, os\nfrom typing import List",
        "from __future__ import annotations\nfrom google.colab import drive\ndrive.mount('/x')",
        "%%bash\ncat alice.txt | wc -w",
        "def clean(text):\n    return first_draft(text)",
        "def generate(table, start\n    an abandoned try",
        "with open('C:/Users/me/alice.txt') as file:\n    text = file.read()",
    ]
    after = [
        "words=clean( text );table = build_table(words)\nfiles = !ls\nclean?",
        "top_words = top_words(words)\nodd_words = odd_words(words)",
        "def show():\n    return pd.DataFrame(words, columns=deleted_long_ago)",
        "while True:\n    print(generate(table, input(), 10))",
        "this is a note in the wrong kind of cell",
        "   print('indented')",
        "",
    ]
    graded = grade(save(tmp_path, before + cells + after, "Copy of counting_model (1).ipynb"))
    assert graded.score == points("c"), graded.screen


@pytest.mark.parametrize("old, new, criterion, line, said", [
    ("text.lower().split()]", "text.lower().split()]]", "compile", 3, "SyntaxError"),
    ("if word]", "if wrod]", "style", 4, "undefined name 'wrod'"),
    ("text.lower()", "text.lowercase()", "official", 3, "AttributeError"),
    ("text.lower()", "text", "official", 1, "expected"),
])
def test_a_fault_in_a_notebook_points_to_its_cell(tmp_path, old, new, criterion, line, said):
    cells, number = changed(old, new)
    first = grade(save(tmp_path, cells)).failures(criterion, "c")[0]
    assert f"{NOTEBOOK}, cell {number}, line {line}" in first["message"]
    assert said in first["message"] and "counting_model.py" not in json.dumps(first)


def test_a_function_that_leans_on_the_students_data_loses_only_its_own_checks(tmp_path):
    cells, _ = changed("Counter(word for word in words", "Counter(word for word in alice")
    graded = grade(save(tmp_path, [*cells, "alice = clean(open('alice.txt').read())"]))
    failures = graded.failures("official", "c")
    assert graded.score > 0.85 * points("c")
    assert all("odd_words" in check["name"] for check in failures)
    assert "through its parameters" in failures[0]["hint"]


def test_continued_magics_written_files_and_reused_builtins_cost_nothing(tmp_path):
    cells, _ = changed("import random", "!echo one \\\n    https://two\nimport random")
    cells = [f"%%writefile counting_model.py\n{cell}" if cell.startswith("def clean") else cell
             for cell in cells]
    assert grade(save(tmp_path, [*cells, "len = 0"])).score == points("c")


def test_a_damaged_notebook_gets_a_plain_message(tmp_path):
    (tmp_path / NOTEBOOK).write_bytes(STARTER.read_bytes()[:500])
    graded = grade(tmp_path)
    assert graded.score == 0 and "cannot be read as a notebook" in graded.screen


def test_a_module_beside_a_notebook_is_in_doubt_unless_the_notebook_is_untouched(tmp_path):
    shutil.copy(STARTER, copy_solution(tmp_path, ["counting_model.py"]))
    assert grade(tmp_path).score == points("c")
    assert "Remove the one that you do not mean" in grade(save(tmp_path, CELLS)).screen


def test_one_bug_loses_only_the_checks_that_it_touches(tmp_path):
    edit(copy_solution(tmp_path, ["counting_model.py"]) / "counting_model.py",
         " and words[-1] in table:", ":")
    names = [check["name"] for check in grade(tmp_path).failures("official", "c")]
    assert names == ["generate stops early at a word with no row",
                     "generate can stop at its first word"]


def test_the_reference_gives_the_known_answers_for_the_star():
    lab = reference("counting_model.py")
    words = lab["clean"](book("the_star").read_text("utf-8"))
    random.seed(295)
    text = lab["generate"](lab["build_table"](words), "twinkle", 10)
    assert (len(words), text) == (44, "twinkle twinkle all the night")


def test_the_reference_gives_the_known_answers_for_alice():
    lab, text = reference("counting_model.py"), book("alice").read_text("utf-8")
    if "EBOOK 11 ***" not in text:
        pytest.skip("the answers are for another edition")
    text = text[text.index("CHAPTER I.\nDown"):text.index("THE END\n") + len("THE END\n")]
    words = lab["clean"](text)
    table = lab["build_table"](words)
    assert (len(text), len(words), len(table), len(table["of"])) == (144_016, 26_381, 2_777, 508)
    assert lab["top_words"](words) == [
        ("the", 1630), ("and", 844), ("to", 721), ("a", 627), ("she", 537), ("it", 526),
        ("of", 508), ("said", 462), ("i", 400), ("alice", 385)]
    random.seed(295)
    assert lab["generate"](table, "alice", 15).startswith("alice again with the sneeze of me")


@pytest.mark.parametrize("drawing", [
    "axes.bar_label(axes.bar(range(len(top)), counts), names)\n    axes.set_xticks([])",
    "axes.barh(range(len(top)), counts)\n    for place, name in enumerate(names):\n"
    "        axes.text(0, place, f'{name}: {counts[place]}')",
    "for place, (name, count) in enumerate(top):\n        axes.bar(place, count, label=name)\n"
    "    axes.legend()",
    "axes.bar_label(axes.bar(names, counts))"], ids=["on bars", "text", "legend", "counts on bars"])
def test_bars_may_be_labelled_in_any_way(tmp_path, drawing):
    edit(copy_solution(tmp_path, ["counting_model.py"]) / "counting_model.py",
         "axes.bar([word for word, _ in top], [count for _, count in top])",
         f"names, counts = zip(*top)\n    {drawing}")
    assert grade(tmp_path).failures("official", "c") == []


def test_a_trailing_space_costs_one_small_check(tmp_path):
    edit(copy_solution(tmp_path, ["counting_model.py"]) / "counting_model.py",
         'words[-1]]))\n    return " ".join(words[:n_words])',
         'words[-1]]))\n    return " ".join(words[:n_words]) + " "')
    graded = grade(tmp_path)
    assert len(graded.failures("official", "c")) == 1 and graded.score > points("c") - 1
