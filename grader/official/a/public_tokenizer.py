"""Public checks of Tokenizer."""
from contextlib import redirect_stdout
from io import StringIO
from string import ascii_lowercase
from typing import Any

from grader.judge.books import SHORT_BOOK, book_tokens
from grader.judge.checks import (Spell, check, for_all, observe, on_books, precomputed, respelled,
                                 saved, submission_random)
from tokenizer import Tokenizer

from .observers import digest

MESSAGE = "Error reading file!"


@check("Build each word up, keep its capitals, and start afresh after it. When the line runs out, "
       "a word may still be waiting to be added. Return a new list.", weight=1.5)
@respelled
def test_words(spell: Spell) -> None:
    """Words are split at spaces, and keep their case."""
    assert Tokenizer.get_tokens_from_line(spell("The big CAT")) == spell(["The", "big", "CAT"])
    assert Tokenizer.get_tokens_from_line(spell("a")) == spell(["a"])


@check("Use str.isspace, which knows tabs and line ends too. Never add an empty word.")
@respelled
def test_white_space(spell: Spell) -> None:
    """White space is dropped, and an empty line gives an empty list."""
    assert Tokenizer.get_tokens_from_line("") == []
    line = spell("  up\tand  away\n")
    assert Tokenizer.get_tokens_from_line(line) == spell(["up", "and", "away"])


@check("A character that is no letter, digit or white space first ends the word, if there is "
       "one, and is then a token by itself.")
@respelled
def test_punctuation(spell: Spell) -> None:
    """Each punctuation mark is a token of its own."""
    assert Tokenizer.get_tokens_from_line(spell("hi, you?!")) == spell(["hi", ",", "you", "?", "!"])
    assert Tokenizer.get_tokens_from_line(spell("...so!")) == spell([".", ".", ".", "so", "!"])


@check("str.isalnum is true for letters and digits alike, so one word may hold both.")
@respelled
def test_digits(spell: Spell) -> None:
    """Digits belong to words just as letters do."""
    assert Tokenizer.get_tokens_from_line(spell("42 4b r2d2 ")) == spell(["42", "4b", "r2d2"])


def words_and_marks(st: Any) -> Any:
    return st.lists(st.text("abZ09", min_size=1, max_size=4) | st.sampled_from(".,!'-"), max_size=8)


@check("Follow your code by hand on the line shown, one character at a time.", weight=0.5)
@for_all(words_and_marks, examples=20)
def test_spaced_tokens(tokens: list[str]) -> None:
    """Tokens that are joined with spaces come back as they were."""
    tokens = [*tokens, "".join(submission_random().sample(ascii_lowercase, 4))]
    assert Tokenizer.get_tokens_from_line(" ".join(tokens)) == tokens


@check("Gather the tokens of every line, unchanged, in one flat list that is new for each call. "
       "Compare list.append with list.extend.", weight=1.5)
@respelled
def test_file(spell: Spell) -> None:
    """A file gives the tokens of all its lines."""
    for text, tokens in spell([("Go on\nstop\n", ["Go", "on", "stop"]), ("go\n", ["go"])]):
        assert Tokenizer.get_tokens_from_file(saved(text)) == tokens


def lines_printed_for_no_tokens(filename: str) -> list[str]:
    with redirect_stdout(StringIO()) as output:
        assert Tokenizer.get_tokens_from_file(filename) == []
    return [line.strip() for line in output.getvalue().splitlines()]


def assert_reported_as_unreadable(filename: str) -> None:
    lines = lines_printed_for_no_tokens(filename)
    assert MESSAGE in lines, f"It must print the line {MESSAGE!r}. It printed {lines[-3:]}."


@check("Open the file inside try. In except, print the exact message and return an empty list.")
def test_missing_file() -> None:
    """A missing file prints a message and gives no tokens."""
    assert_reported_as_unreadable("no_such_file.txt")
    assert_reported_as_unreadable(f"lost_{submission_random().randrange(10_000)}.txt")


@check("Keep @staticmethod above both methods. In get_tokens_from_file, call "
       "Tokenizer.get_tokens_from_line on each line, so that the rule is written once.", weight=0.5)
def test_design() -> None:
    """Both methods are static, and a file's lines go through get_tokens_from_line."""
    for name in ("get_tokens_from_file", "get_tokens_from_line"):
        assert observe.is_static(Tokenizer, name), f"{name} is not static."
    seen = observe.lines_passed_on(Tokenizer, saved("one two\nthree\n"))
    assert {"one two", "three"} <= {line.strip() for line in seen}, (
        f"get_tokens_from_line was given {seen!r}.")


@precomputed
def long_line(length: int = SHORT_BOOK) -> tuple[str, tuple[int, int]]:
    tokens = [*book_tokens(length * 2 // 5), "long" * 300, "."]
    return " ".join(tokens) + " ", digest(tokens)


@check("A line may hold a whole chapter. Set no limit on its length or on a word's, and use a "
       "loop: Python allows only about 1,000 nested calls.", needs="test_words", slow=5)
@on_books
def test_long_line(length: int) -> None:
    """A very long line is split to its end."""
    line, expected = long_line(length)
    assert observe.digest_of_tokens(Tokenizer.get_tokens_from_line, line) == expected, (
        "These are the number of tokens and a checksum of them.")
