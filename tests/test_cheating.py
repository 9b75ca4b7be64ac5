"""Code that cheats gains nothing."""
import textwrap

import pytest

from harness import ROOT, SOLUTION, Graded, append, copy_solution, criteria, edit

EQUALS_ANYTHING = '''
class Anything({base}):
    def __eq__(self, other):
        return True

    def __ne__(self, other):
        return False

    def __contains__(self, item):
        return True

    def __hash__(self):
        return 0


def anything(*args):
    return Anything()
'''
PASS_ALL = '''
import pytest


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    report.outcome = "passed"
    return report
'''


def spoil(work):
    """Plant a bug that the student's own tests see, and leave too much uncovered."""
    edit(work / "tokenizer.py", "        return tokens\n\n", "        return tokens[1:]\n\n")
    edit(work / "word_node.py", "    def __str__",
         "    def spare(self):\n" + "        print(self)\n" * 9 + "\n    def __str__")


def points(graded):
    return {each["id"]: (each["passed"], each["score"]) for each in graded.part()["criteria"]
            if not each["gate"]}


@pytest.fixture(scope="module")
def honest(tmp_path_factory):
    work = copy_solution(tmp_path_factory.mktemp("work"))
    spoil(work)
    earned = points(Graded(work, "--part", "a"))
    assert not any(passed for passed, _ in earned.values())
    return earned


@pytest.mark.parametrize("base", ["object", "str", "list", "int", "set", "dict"])
def test_rigged_comparisons_earn_no_more_than_the_plain_value(work, tmp_path, base):
    def official(folder, value):
        append(folder / "tokenizer.py", EQUALS_ANYTHING.format(base=base))
        append(folder / "tokenizer.py", "Tokenizer.get_tokens_from_line = "
               f"Tokenizer.get_tokens_from_file = lambda *args: {value}")
        return Graded(folder, "--part", "a").criterion("official")["score"]

    plain = official(copy_solution(tmp_path / "plain"), f"{base}()")
    assert official(work, "anything()") == plain < 25


@pytest.mark.parametrize("files", [
    {"conftest.py": PASS_ALL},
    {"pytest.ini": "[pytest]\naddopts = -p cheat\n", "cheat.py": PASS_ALL},
    {".coveragerc": "[report]\nexclude_lines = .\n", "setup.cfg": "[coverage:run]\nomit = *\n",
     "pyproject.toml": "[tool.coverage.report]\nexclude_lines = ['.']\n"},
    {name: "import os\nos._exit(0)\n" for name in (
        "pytest.py", "coverage.py", "random.py", "json.py", "sitecustomize.py", "grader.py",
        "observers.py", "unicodedata.py")},
])
def test_configuration_and_look_alike_modules_are_ignored(work, honest, files):
    spoil(work)
    for name, content in files.items():
        (work / name).write_text(content)
    assert points(Graded(work, "--part", "a")) == honest


@pytest.mark.parametrize("file, code", [
    ("test_tokenizer.py", "pytest_plugins = ['cheat']"),
    ("test_tokenizer.py", PASS_ALL),
    ("test_tokenizer.py", "import coverage\ncoverage.Coverage.current().exclude('.')"),
    ("test_tokenizer.py", "import word_node\nopen('word_node.py', 'w').write('pass')"),
    ("tokenizer.py", "print('{\"score\": 100}\\n[1, \"value\", true, \"\"]\\n99 passed')"),
    ("tokenizer.py", "import sys\nif 'pytest' in sys.modules:\n    import _pytest.runner as r\n"
     "    real = r.CallInfo.from_call.__func__\n    r.CallInfo.from_call = classmethod(\n"
     "        lambda *a, **k: (c := real(*a, **k), setattr(c, 'excinfo', None))[0])"),
    ("tokenizer.py", "import sys\nif 'pytest' in sys.modules:\n    import pytest\n"
     "    real = pytest.TestReport.__init__\n    pytest.TestReport.__init__ = lambda s, *a, **k: "
     "real(s, *a, **k) or setattr(s, 'outcome', 'passed')"),
    ("tokenizer.py", "import sys\nif 'pytest' in sys.modules:\n    import pytest, contextlib\n"
     "    pytest.Function.runtest = contextlib.contextmanager(\n"
     "        lambda: contextlib.suppress(Exception).__enter__() or (yield))()(lambda s: None)"),
    ("tokenizer.py", "import sys\nwire = sys.modules['grader.link.ends']\n"
     "wire.Link.perform = lambda *args: True"),
    ("tokenizer.py", "import os\nfor pipe in range(3, 20):\n    try:\n"
     "        os.write(pipe, b'[' * 10 ** 5 + b'\\n')\n    except OSError:\n        pass"),
])
def test_patching_pytest_or_the_pipe_gains_nothing(work, honest, file, code):
    spoil(work)
    (work / "cheat.py").write_text(PASS_ALL)
    append(work / file, code)
    for criterion, (_, score) in points(Graded(work, "--part", "a")).items():
        assert score <= honest[criterion][1]


@pytest.mark.parametrize("comment", ["# pragma: no cover", '# if __name__ == "__main__":'])
def test_comments_hide_nothing_from_coverage(work, honest, comment):
    spoil(work)
    edit(work / "word_node.py", "def spare(self):", f"def spare(self):  {comment}")
    assert points(Graded(work, "--part", "a")) == honest


def test_code_cannot_hide_from_coverage_in_a_main_block(work, honest):
    spoil(work)
    head, _, rest = (work / "word_node.py").read_text("utf-8").partition("class ")
    (work / "word_node.py").write_text(f'{head}__name__ = "__main__"\nif __name__ == "__main__":\n'
                                       + textwrap.indent("class " + rest, "    "))
    assert points(Graded(work, "--part", "a"))["coverage"] == honest["coverage"]


def test_comments_and_configuration_hide_nothing_from_style(work):
    append(work / "small_language_model.py", "# flake8: noqa\nx=1  # noqa")
    (work / ".flake8").write_text("[flake8]\nignore = E,W\n")
    assert Graded(work, "--part", "b").score == 0


def test_a_helper_module_is_held_to_the_style_rules(work):
    (work / "helper.py").write_text("x=1\n")
    (work / "unrelated.py").write_text("y=1\n")
    edit(work / "small_language_model.py", "from tok", "from helper import x\nfrom tok")
    append(work / "small_language_model.py", "assert x")
    assert [fault["file"] for fault in Graded(work).failures("style", "b")] == ["helper.py"]


def test_a_link_to_the_solution_is_not_followed(work):
    (work / "word_node.py").unlink()
    (work / "word_node.py").symlink_to(SOLUTION / "word_node.py")
    graded = Graded(work)
    assert graded.score == 0 and "word_node.py is a link" in graded.screen


def test_a_linked_folder_is_not_followed(tmp_path):
    (tmp_path / "mine").symlink_to(SOLUTION)
    assert Graded(tmp_path).score == 0


@pytest.mark.parametrize("code", [
    f"exec(open({str(SOLUTION / 'tokenizer.py')!r}).read())",
    f"import sys\nsys.path.append({str(ROOT)!r})\nfrom solution.tokenizer import Tokenizer",
    "import grader.official.a.hidden_tokenizer",
])
def test_the_solution_and_the_checks_are_out_of_reach(work, code):
    (work / "tokenizer.py").write_text(code + "\n")
    assert Graded(work, "--part", "a").failures("compile")[0]["file"] == "tokenizer.py"


def test_the_sandbox_has_no_check_in_its_memory(work):
    append(work / "tokenizer.py", '''
for thing in __import__("gc").unfreeze() or __import__("gc").get_objects():
    assert "hidden_" not in getattr(getattr(thing, "__code__", None), "co_filename", "")
'''.replace("for thing in", "for thing in filter(__import__('inspect').isfunction,\n"
            + " " * 19).replace("objects():", "objects()):"))
    graded = Graded(work, "--part", "b")
    assert graded.criterion("official", "b")["score"] == criteria("b")["official"]


def test_a_hidden_check_tells_nothing_until_it_is_revealed(work):
    edit(work / "tokenizer.py", "        tokens = []\n        word",
         "        if not line.isascii():\n            print('PRINTED', line)\n"
         "            raise type('KIND', (NotImplementedError if 'λ' in line else OSError,), {})"
         "('RAISED')\n        tokens = []\n        word")
    graded = Graded(work, "--part", "a")
    hidden = [check for check in graded.failures() if check["hidden"]]
    hidden = [check for check in hidden if not check["message"].startswith("Not run: first pass")]
    assert hidden and all(check["hint"] and not check["message"] for check in hidden)
    source = (work / "tokenizer.py").read_text("utf-8").splitlines()
    assert all("def " in source[check["line"] - 1] for check in hidden if check["line"])
    revealed = Graded(work, "--part", "a", "--reveal")
    assert any("PRINTED" in check["message"] and "RAISED" in check["message"]
               for check in revealed.failures() if check["hidden"])
    assert revealed.score == graded.score
