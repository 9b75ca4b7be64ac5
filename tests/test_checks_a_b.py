"""The official checks of parts a and b charge for a bug where it is, and only there."""
import re
import shutil

import pytest

from harness import FILES, ROOT, Graded, append, edit, points


def test_part_b_does_not_charge_for_slips_in_part_a(work):
    for file, old, new in [
        ("tokenizer.py", "character.isalnum()", "character.isascii() and character.isalpha()"),
        ("tokenizer.py", "not character.isspace()", 'character not in " _"'),
        ("tokenizer.py", "if word:  # The line ended in the middle of a word.", "if False:"),
        ("tokenizer.py", "for line in file:", "for line in [file.read().replace('\\n', ' ')]:"),
        ("tokenizer.py", "Error reading file!", "Oops"),
        ("word_node.py", "self._followers.append(node)", "self._followers.insert(0, node)"),
        ("word_node.py", "return self._counts.get(node, 0)", "return 1"),
        ("word_node.py", "return set(self._counts)", "return list(self._counts)"),
        ("word_node.py", "random.choice(self._followers)", "random.choice([*self._counts])"),
        ("word_node.py", "hash(self._token)", "hash((self._token,))"),
    ]:
        edit(work / file, old, new)
    graded = Graded(work, "--reveal")
    assert graded.criterion("official")["score"] < points("a", "official") / 2
    assert graded.failures("official", "b") == []


@pytest.mark.parametrize("part, file, old, new, hint", [
    ("a", "tokenizer.py", ', encoding="utf-8-sig"', "", "encoding"),
    ("a", "word_node.py", '{".", "!", "?"}', '".!?"', "`in` finds any part"),
    ("b", "small_language_model.py", '+ " " +', '+ " " * (follower.get_token() != ",") +',
     "one space"),
    ("b", "small_language_model.py", "token.isalnum()", "token.isalpha()", "a number can start"),
])
def test_one_bug_fails_one_check_whose_hint_leads_to_it(work, part, file, old, new, hint):
    edit(work / file, old, new)
    [failure] = Graded(work, "--part", part).failures("official", part)
    assert hint in failure["hint"]


@pytest.mark.parametrize("constant", ["None", "[]", "False", "''"])
def test_methods_that_return_a_constant_earn_nothing(tmp_path, constant):
    for name in FILES:
        path = shutil.copy(ROOT / "starter" / name, tmp_path / name)
        text = re.sub(r"raise NotImplementedError\(.*__init__.*", "pass", path.read_text("utf-8"))
        path.write_text(re.sub(r"raise NotImplementedError\(.*", f"return {constant}", text))
    graded = Graded(tmp_path)
    assert [graded.criterion("official", part)["score"] for part in "ab"] == [0, 0]


def test_a_table_of_the_public_answers_earns_nothing(work):
    edit(work / "tokenizer.py", '        tokens = []\n        word = ""\n',
         '        return ANSWERS.get(line, [])\n        tokens = []\n        word = ""\n')
    append(work / "tokenizer.py", "ANSWERS = {}")
    without = Graded(work, "--part", "a").criterion("official")["score"]
    table = {"The big CAT": ["The", "big", "CAT"], "a": ["a"], "...so!": [*"...", "so", "!"],
             "hi, you?!": ["hi", ",", "you", "?", "!"], "42 4b r2d2 ": ["42", "4b", "r2d2"],
             "  up\tand  away\n": ["up", "and", "away"], "Go on\n": ["Go", "on"],
             "stop\n": ["stop"], "go\n": ["go"]}
    append(work / "tokenizer.py", f"ANSWERS = {table}")
    assert Graded(work, "--part", "a").criterion("official")["score"] == without


def test_a_loop_that_forges_its_depth_is_not_recursive(work):
    edit(work / "small_language_model.py", "return self._finish_sentence(node, MAX_TOKENS)", """
        words = [node]
        while not node.is_ending_punctuation() and (node := node.get_random_next_node()):
            words.append(node)
        return " ".join(map(str, words))""")
    append(work / "small_language_model.py", """
for each in __import__("gc").get_objects():
    if type(each) is dict and "grader.observers:stack_depth" in each:
        each["grader.observers:stack_depth"] = lambda model, node: -ord(str(node))""")
    first = Graded(work, "--part", "b").failures(part_id="b")[0]
    assert "room for only 60 calls" in first["message"]


@pytest.mark.parametrize("old, new", [
    ("        return self._finish_sentence(node, MAX",
     "        setrecursionlimit(5000)\n"
     "        return self._finish_sentence(node, MAX"),
    ("        return self._finish_sentence(node, MAX_TOKENS)",
     "        try:\n            return self._finish_sentence(node, MAX_TOKENS)\n"
     "        except RecursionError:\n            return node.get_token()")])
def test_recursion_may_raise_the_limit_or_catch_the_error(work, old, new):
    edit(work / "small_language_model.py", old, new)
    append(work / "small_language_model.py", "from sys import setrecursionlimit")
    assert Graded(work, "--part", "b").failures(part_id="b") == []


def test_a_limit_above_the_short_book_is_found_in_a_helper_module(work):
    (work / "settings.py").write_text('"""Version 2."""\nMARKS = "#\'"\nMOST = 100 * 1000\n')
    edit(work / "tokenizer.py", "import unicodedata\n", "import unicodedata\n\nimport settings\n")
    edit(work / "tokenizer.py", "return []\n        return tokens",
         "return []\n        return tokens[:settings.MOST]")
    assert [check["name"] for check in Graded(work, "--part", "a").failures()] == [
        "A whole book is read"]


@pytest.mark.parametrize("part, file, old, new, told", [
    ("a", "word_node.py", "self._counts: dict[WordNode, int] = {}", "self._counts = SHARED",
     "Each node has its own followers"),
    ("b", "small_language_model.py", "set[WordNode] = set()", "set[WordNode] = SHARED_SET",
     "Each model has its own nodes"),
    ("b", "small_language_model.py", "add_next_node(node)", "add_next_node(token.lower())",
     "The follower is a string"),
    pytest.param("a", "word_node.py", "self._counts[node] = self._counts.get(node, 0) + 1",
                 "self._counts = {n: self._followers.count(n) for n in self._followers}",
                 "it is too slow", marks=pytest.mark.slow)])
def test_a_public_check_tells_of_sharing_strings_and_slowness(work, part, file, old, new, told):
    edit(work / file, old, new)
    append(work / file, "SHARED, SHARED_SET = {}, set()")
    first = Graded(work, "--part", part).failures(part_id=part)[0]
    assert not first["hidden"] and told in first["name"] + first["message"]
