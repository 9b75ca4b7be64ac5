"""Hidden checks of Tokenizer. They use only characters on which str methods and re agree."""
from itertools import groupby, product
from string import ascii_letters, digits, punctuation
from typing import Any

from grader.judge.checks import ascii_locale, check, for_all, observe
from tokenizer import Tokenizer

from .public_tokenizer import (MESSAGE, assert_reported_as_unreadable, lines_printed_for_no_tokens,
                               saved)


def oracle(text: str) -> list[str]:
    runs = ((is_word, "".join(run)) for is_word, run in groupby(text, str.isalnum))
    return [token for is_word, run in runs
            for token in ([run] if is_word else run) if not token.isspace()]


@check("No list of marks is long enough, and _ ' - are no exceptions: whatever is not isalnum or "
       "isspace is a token, even inside a word. Beware that \\w in a pattern matches _.")
def test_every_mark() -> None:
    """Every other character is a token of its own."""
    line = "".join(f"a{mark}b 1{mark}2 " for mark in punctuation + "“”’—…¿€。🙂")
    assert Tokenizer.get_tokens_from_line(line) == oracle(line)


@check("Ask str.isalnum and str.isspace. They know the letters, digits and spaces of every script.")
def test_every_script() -> None:
    """Letters, digits and white space of any script are recognised."""
    line = f"{ascii_letters}{digits} naïve Straße Жук\u00a0λόγος\u2003日本語\u3000שלום ٤٢ a\fb\vc\r\n"
    assert Tokenizer.get_tokens_from_line(line) == line.split()


def batches_of_lines(st: Any) -> Any:
    return st.lists(st.text("aZ7éЖ語 \t\n\u00a0.,!?_'-\"\\€—", max_size=20), min_size=1)


@check("Try lines that begin or end with a word, a mark or a space, and each kind after each kind.")
def test_every_short_line() -> None:
    """Words, marks and spaces may come in any order."""
    lines = ["".join(each) for size in range(5) for each in product("a. ", repeat=size)]
    assert observe.tokens_by_line(Tokenizer, lines) == {line: oracle(line) for line in lines}


@check("Pass the other checks of get_tokens_from_line first. Then try lines that mix everything.")
@for_all(batches_of_lines, examples=6)
def test_any_line(lines: list[str]) -> None:
    """Any line is split by the rule."""
    assert observe.tokens_by_line(Tokenizer, lines) == {line: oracle(line) for line in lines}


@check("Read to the very end, and pass on each line whole. A blank line is not the end of a file, "
       "and the last line may have no line end. Try test_files/test_file_2.txt.")
def test_file_shapes() -> None:
    """Blank lines, many lines and a last line with no line end are all read."""
    text = "\none\n\n \r\ntwo\r\n" + "again and again\n" * 100 + "end!"
    assert Tokenizer.get_tokens_from_file(saved(text)) == oracle(text)
    assert len(Tokenizer.get_tokens_from_file("test_files/test_file_2.txt")) == 43


@check("Tell open that the encoding is UTF-8, or it uses whichever the computer prefers.",
       needs="test_file")
def test_utf8() -> None:
    """A file is read as UTF-8 on any computer."""
    with ascii_locale():
        tokens = Tokenizer.get_tokens_from_file(saved("café жук\n"))
    assert "".join(tokens) == "caféжук"  # Where the tokens are cut has its own check.


@check("A file may exist and still be locked, or be a folder: OSError covers these cases. An empty "
       "file can be read, so it prints nothing.", needs="test_missing_file")
def test_unreadable_file() -> None:
    """The message is printed for every file that cannot be read, and for no other."""
    for name in observe.unreadable_names():
        assert_reported_as_unreadable(name)
    assert MESSAGE not in lines_printed_for_no_tokens(saved("")), f"It printed {MESSAGE!r}."
