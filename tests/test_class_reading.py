"""What the pages show of real work: copies, notebooks, essays and one bug's many failures."""
import html
import re
import zipfile

import pytest
from class_harness import RIGHT, write
from harness import ROOT, SOLUTION, copy_solution, edit, slm
from review_harness import Review
from test_part_c import changed, save

PLAIN_NODE = """import random


class WordNode:
    def __init__(self, token):
        self.token = token
        self.all = []
        self.counts = {{}}

    def get_token(self):
        return self.token

    def is_ending_punctuation(self):
        return {0}

    def add_next_node(self, node):
        if node is None:
            raise ValueError("{1}")
        self.all.append(node)
        {2}

    def get_all_next_nodes(self):
        return self.all

    def get_next_nodes(self):
        return {3}

    def get_next_count(self, node):
        if node is None:
            raise ValueError("{1}")
        return self.counts.get(node, 0)

    def get_random_next_node(self):
        if {4}:
            return None
        return random.choice(self.all)

    def __eq__(self, other):
        {5}

    def __hash__(self):
        return hash(self.token)

    def __str__(self):
        return self.token
"""
# Two answers that take the obvious way throughout, and differ only in small habits.
HABITS = [('self.token in [".", "!", "?"]', "No node", "self.counts[node] = "
           "self.counts.get(node, 0) + 1", "set(self.all)", "not self.all",
           "return isinstance(other, WordNode) and self.token == other.token"),
          ('self.token in (".", "!", "?")', "node is None", "self.counts[node] = "
           "self.counts.get(node, 0) + 1", "set(self.counts)", "len(self.all) == 0",
           "if not isinstance(other, WordNode):\n            return False\n"
           "        return self.token == other.token")]


def grade(folder, out, *args):
    run = slm("class", folder, "--out", out, "--jobs", 1, *args)
    assert run.returncode == 0, run.stderr
    return (out / "index.html").read_text("utf-8")


def pairs_in(page):
    return re.findall(r'data-left="([^"]*)"\s+data-right="([^"]*)" data-part="(\w)"', page)


def renamed(source):
    return re.sub(r"\b(word|tokens|character|file|_followers|_counts|_token)\b", r"\1_2", source)


def test_only_copies_are_paired_and_each_in_its_own_part(tmp_path):
    own = {name: (SOLUTION / name).read_text("utf-8") for name in ("tokenizer.py", "word_node.py")}
    work = {"owl": own, "fox": {name: renamed(text) for name, text in own.items()},
            "hare": {"word_node.py": PLAIN_NODE.format(*HABITS[0])},
            "wren": {"word_node.py": PLAIN_NODE.format(*HABITS[1])}}
    for who, files in work.items():
        write(tmp_path / "a" / who, files)
    assert pairs_in(grade(tmp_path / "a", tmp_path / "out", "--part", "a")) == [("fox", "owl", "a")]
    models = sorted(ROOT.glob("tests/right_styles/*/small_language_model.py"))
    for who, model in zip(work, models):  # Two of them build on the same part a, as they may.
        write(tmp_path / "b" / who, {model.name: model.read_text("utf-8")}
              | (own if who in ("hare", "wren") else {}))
    assert pairs_in(grade(tmp_path / "b", tmp_path / "out", "--part", "b")) == [("fox", "owl", "a")]


def test_a_link_and_a_comment_find_their_line_in_a_notebook(tmp_path):
    cells, number = changed("def top_words(", "def top_words(*_):\n    1 / 0\n\n\ndef old(")
    save(write(tmp_path / "class/owl", {}), cells)
    page = grade(tmp_path / "class", tmp_path / "out", "--part", "c")
    code = html.unescape(re.search(r'<pre class="python"[^>]*>\n(.*?)</pre>', page, re.DOTALL)[1])
    line = re.search(r'data-file="counting_model.py" data-line="(\d+)"', page)[1]
    assert code.split("\n")[int(line) - 1] in ("    1 / 0", "def top_words(*_):")
    with Review(tmp_path / "out") as review:
        review.submit("owl", "c", "comment", reason="Why?", file="counting_model.py",
                      line=code.split("\n").index("    1 / 0") + 1)
    assert f"counting_model.ipynb, cell {number}, line 2" in (
        tmp_path / "out/reports/owl.html").read_text("utf-8")


def test_one_bug_is_told_once_and_first(tmp_path):
    work = copy_solution(tmp_path / "work")
    edit(work / "tokenizer.py", "word += character", "word += character.lower()")
    write(tmp_path / "class", {f"owl_1_{number}_{path.name}": path.read_bytes()
                               for number, path in enumerate(work.glob("*.py"), 1)})
    grade(tmp_path / "class", tmp_path / "out", "--part", "a")
    page = (tmp_path / "out/reports/1.html").read_text("utf-8")
    with zipfile.ZipFile(tmp_path / "out/feedback.zip") as archive:
        text = archive.read(archive.namelist()[0]).decode()
    for feedback in (page, text):
        assert feedback.count("Fix this first") == feedback.count("call: ") == 1
    assert "criterion partial" in page and "`" not in page


@pytest.mark.parametrize("encoding", ["utf-16", "windows-1252"])
def test_an_essay_is_read_in_its_encoding(desk, encoding):
    essay = "A café’s “naïve” model.".encode(encoding)
    path = desk.download({"owl/sums.py": RIGHT, "owl/essay.md": essay}, "folder")
    desk.grade(path, "--part", "y")
    assert "A café’s “naïve” model." in desk.page("index.html")


def test_a_misnamed_file_is_named(desk):
    desk.grade(desk.download({"owl/sums.py": RIGHT, "fox/lab one.py": RIGHT}))
    assert "looks for sums.py. Your upload has lab one.py" in desk.page("reports/fox.html")
