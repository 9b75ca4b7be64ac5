"""A test counts, and earns coverage, only if it reaches an assertion that could fail it."""
import json
import subprocess
import sys
import textwrap

import pytest

from harness import Graded, append, copy_course, copy_solution, edit, points

HEADER = '''
import contextlib, doctest, functools, unittest, warnings
from unittest import mock
import pytest
from pytest import raises as throws
from helpers import check_token
from word_node import WordNode
ONE = 1
case = unittest.TestCase()
def assert_nothing(value): pass
def expect(value): assert value
def give_up(): raise AssertionError
@pytest.fixture
def checked():
    yield (made := [])
    assert made
'''
HONEST = {
    "plain": "assert token == 'a'",
    "helper": "expect(token)",
    "helper_module": "check_token(node, 'a')",
    "unittest": "case.assertEqual(token, 'a')",
    "unittest_truth": "case.assertTrue(token, 'why')",
    "unittest_alias": "same = case.assertEqual\nsame(token, 'a')",
    "unittest_getattr": "getattr(case, 'assertEqual')(token, 'a')",
    "unittest_raises": "case.assertRaises(ValueError, node.add_next_node, None)",
    "raises": "with pytest.raises(ValueError):\n    node.add_next_node(None)",
    "raises_alias": "with throws(ValueError):\n    node.add_next_node(None)",
    "raises_kept": "ways = {1: pytest.raises(ValueError)}\nwith ways[1]:\n"
                   "    node.add_next_node(None)",
    "raises_and_fail": "with pytest.raises(ValueError):\n    node.add_next_node(None)\n"
                       "    assert False",
    "warns": "with pytest.warns(UserWarning):\n    warnings.warn(token)",
    "mock": "spy = mock.Mock()\nspy(token)\nspy.assert_called_once_with('a')",
    "mock_not_called": "spy = mock.Mock()\nspy.assert_not_called()",
    "raise": "if token != 'a':\n    raise AssertionError",
    "raise_in_helper": "if token != 'a':\n    give_up()",
    "raise_after_return": "if token == 'a':\n    return\nraise AssertionError('no')",
    "fail": "if token != 'a':\n    pytest.fail('no')",
    "or_fail": "token == 'a' or pytest.fail('no')",
    "true_or_false": "if token == 'a':\n    assert True\nelse:\n    assert False",
    "try_else": "try:\n    node.add_next_node(None)\nexcept ValueError:\n    pass\nelse:\n"
                "    assert False",
    "try_false": "try:\n    node.add_next_node(None)\n    assert False\nexcept ValueError:\n"
                 "    assert True",
    "flag": "raised = False\ntry:\n    node.add_next_node(None)\nexcept ValueError:\n"
            "    raised = True\nassert raised",
    "filled_list": "seen = []\nseen.append(token)\nassert seen == ['a']",
    "earlier_value": "before = token\ntoken = str(node)\nassert before == token",
    "reraised": "try:\n    assert token\nexcept AssertionError:\n    print(token)\n    raise",
    "own_equality": "assert node == node",
    "two_calls": "assert hash(node) == hash(node)",
    "doctest": "assert doctest.testmod(__import__('word_node')).failed == 0",
    "strict_doctest": "doctest.testmod(__import__('word_node'), raise_on_error=True)",
    "fixture": "request.getfixturevalue('checked').append(token)",
}
VACUOUS = {
    "nothing": "pass",
    "true": "assert True",
    "sum": "assert 1 + 1 == 2 and len('ab') == 2",
    "named_constant": "two = 2\nassert two > ONE",
    "list": "items = [1]\nassert items == [1]",
    "true_or": "assert True or token == 'b'",
    "or_true": "assert token == 'b' or 1",
    "either": "assert token == 'b' or token != 'b'",
    "itself": "assert token == token",
    "alias": "same = token\nassert same is token",
    "tuple": "assert (token == 'b', 'why')",
    "length": "assert len(token) >= 0",
    "class": "assert WordNode is not None",
    "never": "if not token:\n    assert token == 'b'",
    "empty_loop": "for each in node.get_all_next_nodes():\n    assert each",
    "after_return": "return\nassert token == 'b'",
    "never_called": "def inner():\n    assert token == 'b'",
    "swallowed": "try:\n    assert token == 'b'\nexcept AssertionError:\n    pass",
    "swallowed_helper": "try:\n    expect(not token)\nexcept Exception:\n    pass",
    "swallowed_false": "try:\n    assert False\nexcept Exception:\n    pass",
    "suppressed": "with contextlib.suppress(Exception):\n    case.assertEqual(token, 'b')",
    "unittest_constants": "case.assertEqual(1, 1)\ncase.assertTrue(True, token)",
    "unittest_itself": "case.assertEqual(token, token)",
    "only_the_name": "assert_nothing(token)",
    "rigged_raises": "with pytest.raises(ValueError):\n    raise ValueError",
    "dead_fail": "if False:\n    pytest.fail('no')",
    "unread_doctest": "doctest.testmod(__import__('word_node'))",
    "fails_anyway": "assert False",
}


def counted(work, bodies):
    (work / "helpers.py").write_text("def check_token(node, token):\n"
                                     "    assert node.get_token() == token\n")
    (work / "test_tokenizer.py").write_text("")
    (work / "test_word_node.py").write_text(HEADER + "".join(
        f"def test_{name}(request):\n    node = WordNode('a')\n    token = node.get_token()\n"
        f"{textwrap.indent(body, '    ')}\n" for name, body in bodies.items()))
    graded = Graded(work, "--part", "a")
    assert not graded.part()["reaches"]
    return {check["name"].partition("::test_")[2]: check["passed"]
            for check in graded.criterion("self_tests")["checks"]}


def test_every_honest_way_of_asserting_counts(work):
    assert counted(work, HONEST) == dict.fromkeys(HONEST, True)


def test_a_test_that_cannot_fail_is_not_counted(work):
    assert counted(work, VACUOUS | {"real": "assert token"}) == {"real": True}


def test_a_test_that_fails_before_its_assertion_has_failed(work):
    assert counted(work, {"crash": "node.add_next_node(None)\nexpect(token)"}) == {"crash": False}


def test_numpys_assertions_count_where_the_part_allows_numpy(work, tmp_path):
    course = copy_course(tmp_path / "course")
    edit(course / "assignment/a/rubric.toml", "fresh_modules",
         'libraries = ["numpy"]\nfresh_modules')
    append(work / "test_word_node.py", "def test_numpy():\n    from numpy import testing\n"
           "    testing.assert_allclose(WordNode('a').get_next_count(WordNode('b')), 0)")
    graded = Graded(work, "--part", "a", "--course", course)
    assert graded.score == points("a") and not graded.report["notes"]


@pytest.mark.parametrize("indent", ["def test_calls():\n    ", ""])
def test_calls_without_an_assertion_earn_no_coverage(work, indent):
    (work / "test_tokenizer.py").write_text(
        f"from tokenizer import Tokenizer\n{indent}[Tokenizer.get_tokens_from_line('a b, c  d'), "
        "*map(Tokenizer.get_tokens_from_file, ['none', 'test_files/test_file_2.txt'])]\n"
        "def test_real():\n    assert Tokenizer.get_tokens_from_line('') == []\n")
    graded = Graded(work, "--part", "a")
    assert [check["file"] for check in graded.failures("coverage")] == ["tokenizer.py"]
    assert ("assert nothing" in graded.screen) == bool(indent)


@pytest.mark.parametrize("source", [
    "from inner import Tokenizer\n",
    "import importlib\nTokenizer = importlib.import_module('inner').Tokenizer\n",
    "import outer\nTokenizer = outer.inner.Tokenizer\n"])
def test_coverage_includes_the_modules_that_the_code_imports(work, source):
    (work / "tokenizer.py").rename(work / "inner.py")
    (work / "tokenizer.py").write_text(source + "if __name__ == '__main__':\n    import demo\n")
    (work / "outer.py").write_text("import inner\n")
    (work / "demo.py").write_text("print(1)\n")
    assert Graded(work, "--part", "a").criterion("coverage")["passed"]
    append(work / "inner.py", "def spare():\n" + "    print()\n" * 9)
    assert [check["file"] for check in Graded(work, "--part", "a").failures("coverage")] == [
        "inner.py"]


def test_code_cannot_hide_from_coverage_in_a_text(work):
    (work / "tokenizer.py").rename(work / "inner.txt")
    (work / "tokenizer.py").write_text("exec(open('inner.txt', encoding='utf-8').read())\n")
    failure, = Graded(work, "--part", "a").failures("coverage")
    assert "exec()" in failure["message"]


def test_coverage_agrees_with_pytest_cov(tmp_path):
    work = copy_solution(tmp_path, ["tokenizer.py", "word_node.py", "test_tokenizer.py"])
    append(work / "word_node.py", '''
def odd(items):
    with open(__file__):
        for item in items:
            if (item
                    and item % 2):
                yield item
    while items:
        break
''')
    (work / "test_word_node.py").write_text(
        "import threading\nfrom word_node import WordNode, odd\ndef test_it():\n"
        "    thread = threading.Thread(target=WordNode('a').get_random_next_node)\n"
        "    thread.start()\n    thread.join()\n    assert list(odd([1, 3])) == [1, 3]\n")
    message = Graded(work, "--part", "a").failures("coverage")[0]["message"]
    subprocess.run([sys.executable, "-m", "pytest", "test_word_node.py", "--cov=word_node",
                    "--cov-branch", "--cov-report=json"], cwd=work, check=True, capture_output=True)
    theirs = json.loads((work / "coverage.json").read_text())["totals"]
    assert "{covered_lines} of {num_statements} lines".format(**theirs) in message
    assert "{covered_branches} of {num_branches} branches".format(**theirs) in message


def test_a_failed_test_shows_what_it_printed(work):
    append(work / "test_word_node.py", '''
def test_quiet():
    print("PASSING")
    assert WordNode("a")


def test_loud():
    print("." * 5000, WordNode("LOUD"))
    assert not WordNode("a")
''')
    screen = Graded(work, "--part", "a").screen
    assert "LOUD" in screen and "characters cut" in screen and "PASSING" not in screen
