"""`slm grade --test-strength`, and the rubric's criterion of the same name."""
import ast
import re

import pytest

from grader.source.guest.bugs import find_bugs
from harness import ROOT, Graded, append, copy_course, edit, points, slm

CRITERION = """
[criteria.strength]
kind = "test_strength"
title = "Test strength"
points = 4
percent = 80
"""
COUNTDOWN = '''
def count_down(number):
    steps = []
    while number != 0:
        steps.append(number)
        number -= 1
    return steps
'''.lstrip()


def strength(work, **options):
    graded = Graded(work, "--part", "a", "--test-strength", **options)
    return graded, {result["file"]: result for result in graded.part()["test_strength"]}


def drop_asserts(path):
    path.write_text(re.sub(r"\bassert ", "_ = ", path.read_text("utf-8")), "utf-8")


@pytest.fixture
def small(work):
    """Six bugs in one file, and none in the other."""
    (work / "tokenizer.py").write_text(COUNTDOWN)
    (work / "word_node.py").write_text("")
    (work / "test_word_node.py").write_text("")
    (work / "test_tokenizer.py").write_text("from tokenizer import count_down\n")
    return work


def test_reference_tests_notice_every_bug(work):
    graded, results = strength(work)
    assert graded.score == points("a")
    for result in results.values():
        assert result["noticed"] >= 10 and result["unnoticed"] == []


def test_tests_that_assert_nothing_earn_no_coverage_and_miss_most_bugs(work):
    for name in ("test_tokenizer.py", "test_word_node.py"):
        drop_asserts(work / name)
    graded, results = strength(work)
    assert not graded.criterion("coverage")["passed"]
    for name, result in results.items():
        assert len(result["unnoticed"]) > result["noticed"]
        lines = (work / name).read_text("utf-8").splitlines()
        for bug in result["unnoticed"]:
            assert lines[bug["line"] - 1].strip() == bug["was"] != bug["now"]
            assert f"{name}:{bug['line']}  yours:   {bug['was']}" in graded.screen


def test_planted_endless_loop_is_noticed(small):
    append(small / "test_tokenizer.py", "def test_it():\n    count_down(3)")
    _, results = strength(small)
    assert results["tokenizer.py"]["noticed"] == 2  # It steps over 0, or never steps.
    assert [bug["now"] for bug in results["tokenizer.py"]["unnoticed"]] == [
        "while number == 0:", "while number != 1:", "pass", "return None"]
    assert "no code" in results["word_node.py"]["problem"]


@pytest.mark.parametrize("body", [
    "assert count_down(2) == 'wrong'",
    f"assert count_down(0) == [] and open('tokenizer.py').read() == {COUNTDOWN!r}",
], ids=["fails already", "compares the source"])
def test_test_that_proves_nothing_notices_nothing(small, body):
    append(small / "test_tokenizer.py", f"def test_it():\n    {body}")
    result = strength(small)[1]["tokenizer.py"]
    assert (result["noticed"], len(result["unnoticed"])) == (0, 6)


@pytest.mark.slow
def test_slow_test_is_not_taken_for_a_hang(small):
    append(small / "test_tokenizer.py",
           "def test_it():\n    import time\n    time.sleep(0.8)\n    count_down(0)")
    unnoticed = strength(small)[1]["tokenizer.py"]["unnoticed"]
    assert "return None" in [bug["now"] for bug in unnoticed]


def test_unreadable_or_missing_file_is_named(small):
    (small / "tokenizer.py").write_text("def (\n")
    (small / "word_node.py").unlink()
    screen = strength(small)[0].screen.partition("Planted bugs")[2]
    assert "Python cannot read tokenizer.py" in screen and "word_node.py is missing" in screen


def test_number_of_bugs_is_bounded(small):
    (small / "tokenizer.py").write_text(f"NUMBERS = {list(range(500))}\n")
    assert len(strength(small)[1]["tokenizer.py"]["unnoticed"]) == 40


def test_it_is_off_unless_asked_for_and_needs_a_part_with_tests(work):
    assert Graded(work, "--part", "a").part()["test_strength"] == []
    assert slm("grade", work, "--part", "b", "--test-strength").returncode == 2


def test_rubric_can_give_it_points(small, tmp_path):
    course = copy_course(tmp_path / "course")
    append(course / "assignment/a/rubric.toml", CRITERION)
    (small / "word_node.py").write_text("def is_end(token):\n    return token == '.'\n")
    append(small / "test_tokenizer.py", "def test_it():\n    assert count_down(2) == [2, 1]")
    append(small / "test_word_node.py", "import word_node\ndef test_it():\n    word_node.is_end(1)")
    graded = Graded(small, "--part", "a", cwd=course)
    assert graded.criterion("strength")["score"] == 2
    assert graded.report["max_score"] == points("a") + 4
    [failure] = graded.failures("strength")
    assert (failure["file"], failure["line"]) == ("word_node.py", 2)

    edit(small / "tokenizer.py", "steps\n", "steps\ndef to_do():\n    raise NotImplementedError\n")
    assert Graded(small, "--part", "a", cwd=course).criterion("strength")["score"] == 0


def test_every_bug_is_valid_python_and_a_real_change():
    for path in [*ROOT.glob("solution/[!t]*.py"), *ROOT.glob("tests/right_styles/*/[!t]*.py"),
                 *ROOT.glob("tests/right_styles/*/tokenizer.py")]:
        source = path.read_bytes()
        before = ast.dump(ast.parse(source))
        for start, end, text in find_bugs(str(path)):
            changed = ast.parse(source[:start] + text.encode() + source[end:])
            assert ast.dump(changed) != before, (path, text)
