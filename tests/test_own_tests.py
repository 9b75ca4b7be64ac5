"""The two criteria that rest on the student's own tests."""
import pytest

from harness import Graded, append, edit, points

SELF_TESTS = points("a", "self_tests")
HEADER = "import pytest\n\nfrom word_node import WordNode\n\nassert pytest and WordNode\n"
PASSING = 'def test_passes():\n    assert WordNode("a").get_token() == "a"'


def with_tests(work, *tests):
    """Grade part a with one passing test and these."""
    (work / "test_tokenizer.py").write_text("")
    (work / "test_word_node.py").write_text(HEADER)
    for test in (PASSING, *tests):
        append(work / "test_word_node.py", test)
    return Graded(work, "--part", "a")


@pytest.mark.parametrize("test", [
    'def test_it():\n    assert WordNode("a").get_token() == "b"',
    '@pytest.mark.skip\ndef test_it():\n    WordNode("a")',
    'def test_it():\n    pytest.skip()',
    '@pytest.mark.xfail\ndef test_it():\n    assert not WordNode("a")',
    '@pytest.mark.xfail\ndef test_it():\n    assert WordNode("a")',
    'def test_it():\n    pytest.exit(str(WordNode("a")), returncode=0)',
    'def test_it():\n    WordNode("a")\n    __import__("os")._exit(0)',
    'def test_it(subtests):\n    with subtests.test():\n        assert not WordNode("a")',
    'class TestIt(__import__("unittest").TestCase):\n    def test_it(self):\n'
    '        with self.subTest():\n            self.assertFalse(WordNode("a"))',
    '@pytest.fixture\ndef node():\n    yield WordNode("a")\n    raise OSError\n\n\n'
    'def test_it(node):\n    assert node',
])
def test_a_test_that_has_not_passed_costs_its_share(work, test):
    assert with_tests(work, test).criterion("self_tests")["score"] == SELF_TESTS / 2


def test_tests_that_run_none_of_the_code_cannot_pad_the_share(work):
    graded = with_tests(work, 'def test_it():\n    assert not WordNode("a")',
                        '@pytest.mark.parametrize("n", range(98))\ndef test_padding(n):\n    pass')
    assert graded.criterion("self_tests")["score"] == SELF_TESTS / 2
    assert "run none of your code" in graded.screen


def test_many_tests_count_one_by_one_in_a_small_report(work):
    graded = with_tests(work, '@pytest.mark.parametrize("n", range(499))\ndef test_it(n):\n'
                              '    assert len(str(WordNode("a" * n))) >= 100')
    assert graded.criterion("self_tests")["score"] == pytest.approx(0.8 * SELF_TESTS)
    assert len(graded.criterion("self_tests")["checks"]) < 50


def test_no_tests_no_points(work):
    for name in ("test_tokenizer.py", "test_word_node.py"):
        (work / name).write_text("")
    assert Graded(work, "--part", "a").score == points("a", "official")


def test_a_test_file_that_cannot_be_imported_fails_each_of_its_tests(work):
    append(work / "test_tokenizer.py", "assert 1 / 0")
    written = {name: (work / name).read_text("utf-8").count("def test")
               for name in ("test_tokenizer.py", "test_word_node.py")}
    graded = Graded(work, "--part", "a")
    share = written["test_word_node.py"] / sum(written.values())
    assert graded.criterion("self_tests")["score"] == pytest.approx(SELF_TESTS * share, abs=1)
    assert "ZeroDivisionError" in graded.failures("self_tests")[0]["message"]


def test_a_test_that_expects_the_stubs_error_has_not_passed(work):
    edit(work / "word_node.py", "return set(self._counts)", "raise NotImplementedError")
    graded = with_tests(work, 'def test_it():\n    with pytest.raises(NotImplementedError):\n'
                              '        WordNode("a").get_next_nodes()')
    assert graded.criterion("self_tests")["score"] == SELF_TESTS / 2
    assert "stub remains" in graded.json


def test_a_failing_test_shows_its_values(work):
    graded = with_tests(work, 'def test_it():\n    assert WordNode("a").get_token() == "b"')
    assert "assert 'a' == 'b'" in graded.failures("self_tests")[0]["message"]


@pytest.mark.parametrize("sampler", ["random", "random.Random()", "random.SystemRandom()",
                                     "random.Random(__import__('time').time())"])
def test_a_tight_draw_test_is_called_so_and_ends_the_same_each_time(work, sampler):
    edit(work / "word_node.py", "random.choice(", f"{sampler}.choice(")
    tight = ('def test_it():\n    node = WordNode("a")\n    for token in "bc":\n'
             '        node.add_next_node(WordNode(token))\n'
             '    draws = [str(node.get_random_next_node()) for _ in range(1000)]\n'
             '    assert draws.count("b") == 500')
    failure, = with_tests(work, tight).failures("self_tests")
    assert "too tight" in failure["hint"]
    assert with_tests(work, tight).failures("self_tests") == [failure]


def test_tests_may_use_files_as_they_do_at_home(work):
    (work / "mine.txt").write_bytes(b"\xef\xbb\xbfone two\r\n")
    append(work / "test_tokenizer.py", '''
def test_files(tmp_path, capsys):
    import os
    import shutil
    assert Tokenizer.get_tokens_from_file("test_files/mine.txt") == ["one", "two"]
    assert len(Tokenizer.get_tokens_from_file("test_files/test_file_2.txt")) == 43
    shutil.copy2("mine.txt", "copy.txt")
    shutil.move("copy.txt", tmp_path)
    (tmp_path / "copy.txt").chmod(0)
    assert Tokenizer.get_tokens_from_file(tmp_path / "copy.txt") == []
    assert capsys.readouterr().out == "Error reading file!\\n"
    os.chmod(tmp_path / "copy.txt", 0o644)
    assert Tokenizer.get_tokens_from_file(tmp_path / "copy.txt") == ["one", "two"]
''')
    assert Graded(work, "--part", "a").failures("self_tests") == []


def test_the_usual_fixtures_and_doctests_work(work):
    graded = with_tests(work, '''
@pytest.mark.filterwarnings("error")
def test_it(capfd, caplog, monkeypatch, recwarn, tmpdir, request):
    import doctest
    monkeypatch.chdir(tmpdir)
    print(WordNode("a"))
    assert capfd.readouterr().out == "a\\n"
    assert doctest.testmod(__import__("word_node")).failed == 0
''')
    assert [check["passed"] for check in graded.criterion("self_tests")["checks"]] == [True, True]


def test_a_shared_fixture_counts_for_each_test_that_uses_it(work):
    graded = with_tests(work, '''
@pytest.fixture(scope="module")
def token():
    return WordNode("a").get_token()


@pytest.mark.parametrize("expected", "abc")
def test_it(token, expected):
    assert token == expected
''')
    assert graded.criterion("self_tests")["score"] == SELF_TESTS / 2


def test_conftest_lends_its_fixtures_and_not_its_hooks(work):
    (work / "conftest.py").write_text(
        "import pytest\n@pytest.fixture\ndef word():\n    return 'b'\n"
        "def pytest_pyfunc_call():\n    return True\n")
    graded = with_tests(work, 'def test_right(word):\n    assert str(WordNode(word)) == "b"',
                        'def test_wrong(word):\n    assert str(WordNode(word)) == "a"')
    assert [check["name"] for check in graded.failures("self_tests")] == [
        "test_word_node.py::test_wrong"]


def test_a_test_may_find_the_texts_from_its_own_place_in_the_kit(work):
    append(work / "test_tokenizer.py", '''
def test_by_path():
    folder = __import__("pathlib").Path(__file__).parent.parent / "test_files"
    assert len(Tokenizer.get_tokens_from_file(folder / "test_file_1.txt")) == 6
''')
    assert Graded(work, "--part", "a").score == points("a")


@pytest.mark.parametrize("fault", ["return (", "return [0] * 10 ** 12"])
def test_one_files_fault_does_not_hide_the_others_coverage(work, fault):
    edit(work / "word_node.py", "return set(self._counts)", fault)
    assert Graded(work, "--part", "a").criterion("coverage")["checks"][0]["passed"]


def test_hypothesis_has_no_deadline_even_where_a_test_sets_one(work):
    graded = with_tests(work, 'hypothesis = pytest.importorskip("hypothesis")', '''
@hypothesis.settings(deadline=1, max_examples=3)
@hypothesis.given(hypothesis.strategies.text())
def test_it(token):
    __import__("time").sleep(0.01)
    assert WordNode(token).get_token() == token
''')
    assert graded.criterion("self_tests")["score"] == SELF_TESTS


def pad(work, covered, missed, is_branch=False):
    """Return word_node.py exactly so many statements, or branches, that run and that do not."""
    statement = "if WordNode:\n    pass\n"
    body = ("for _ in range(1):\n    pass\n" * ((covered - missed) // 2) + statement * missed
            if is_branch else "pass\n" * (covered - 4) + "def never():\n" + "    pass\n" * missed)
    (work / "word_node.py").write_text(
        "class WordNode:\n    def __init__(self, token):\n        pass\n" + body)
    (work / "test_word_node.py").write_text(HEADER + "def test_it():\n    assert WordNode('a')\n")
    return Graded(work, "--part", "a")


@pytest.mark.parametrize("covered, missed, is_branch, share", [
    (900, 100, False, 1), (899, 101, False, 0), (90, 10, True, 1), (89, 11, True, 0)])
def test_coverage_needs_90_percent_of_lines_and_of_branches(work, covered, missed, is_branch,
                                                            share):
    coverage = pad(work, covered, missed, is_branch).criterion("coverage")
    assert coverage["score"] == share * points("a", "coverage")


def test_a_coverage_failure_names_the_lines_and_branches(work):
    graded = with_tests(work, 'def test_it():\n    assert not WordNode("a").get_random_next_node()')
    message = graded.failures("coverage")[-1]["message"]
    line = (work / "word_node.py").read_text("utf-8").splitlines().index(
        "        if not self._followers:") + 1
    assert f"{line} to {line + 3}" in message and f" {line + 3}, " in message


@pytest.mark.parametrize("test", ['__name__ == "__main__"', "TYPE_CHECKING"])
def test_a_block_that_never_runs_is_left_out_of_coverage(work, test):
    append(work / "word_node.py", f"TYPE_CHECKING = False\nif {test}:\n" + "    input()\n" * 20)
    assert Graded(work, "--part", "a").score == points("a")
