"""Hidden checks of Tokenizer. They use only characters on which str methods and re agree."""
from itertools import groupby, product
from string import ascii_letters, digits, punctuation
from typing import Any

from grader.judge.books import SHORT_BOOK, as_text, book_tokens
from grader.judge.checks import ascii_locale, check, for_all, observe, on_books, precomputed, saved
from tokenizer import Tokenizer

from .observers import digest
from .public_tokenizer import MESSAGE, assert_reported_as_unreadable, lines_printed_for_no_tokens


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


@check("Ask str.isalnum, which knows the letters and digits of every script.", weight=0.5)
def test_every_script() -> None:
    """Letters and digits of any script are recognised."""
    line = f"{ascii_letters}{digits} naïve Straße Жук λόγος 日本語 שלום ٤٢ "
    assert Tokenizer.get_tokens_from_line(line) == line.split()


@check("Ask str.isspace. There are more kinds of white space than spaces, tabs and line ends.",
       weight=0.5)
def test_every_space() -> None:
    """Every kind of white space is dropped."""
    line = "a\u00a0b\u2003c\u3000d\fe\vf\tg\r\n" * 2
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


@check("A blank line is not the end of a file.", weight=0.5)
def test_blank_lines() -> None:
    """Reading goes on after a blank line."""
    assert Tokenizer.get_tokens_from_file(saved("\none \n\n \ntwo \n")) == ["one", "two"]


@check("Pass on each line whole. The last one may have no line end, so do not cut off its last "
       "character.", weight=0.5)
def test_last_line() -> None:
    """A last line with no line end is read whole."""
    text = "one \ntwo !"
    assert Tokenizer.get_tokens_from_file(saved(text)) == oracle(text)


@check("A file from Windows ends each line with \\r\\n. Open it as text, and both are white space.",
       weight=0.25, needs="test_file")
def test_windows_file() -> None:
    """A file from Windows gives the same tokens."""
    assert Tokenizer.get_tokens_from_file(saved("one \r\ntwo \r\n")) == ["one", "two"]


@check("Try test_files/test_file_2.txt, and count its tokens by hand.", weight=0.25,
       needs="test_any_line")
def test_supplied_file() -> None:
    """The supplied file has 43 tokens."""
    assert len(Tokenizer.get_tokens_from_file("test_files/test_file_2.txt")) == 43


@precomputed
def book(length: int = SHORT_BOOK) -> tuple[bytes, tuple[int, int]]:
    tokens = book_tokens(length)
    # Over a megabyte and 15,000 lines. Most tokens come last, so that code which copies its list
    # for each line is still quick.
    margins = "".join(f"{token} \n" + f"{' ' * 80}\n" * 19 for token in tokens[:650])
    return (margins + as_text(tokens[650:])).encode(), digest(tokens)


@check("Loop over every line to the end of the file. Give read and readlines no size, and set no "
       "limit on the lines or the tokens.", needs="test_blank_lines", slow=5)
@on_books
def test_book(length: int) -> None:
    """A whole book is read."""
    content, expected = book(length)
    saved(content, "book.txt")
    if observe.digest_when_lines_split_at_spaces(Tokenizer, "book.txt") != expected:
        assert observe.digest_of_tokens(Tokenizer.get_tokens_from_file, "book.txt") == expected


@check("Tell open that the encoding is UTF-8, or it uses whichever the computer prefers.",
       needs="test_file")
def test_utf8() -> None:
    """A file is read as UTF-8 on any computer."""
    with ascii_locale():
        tokens = Tokenizer.get_tokens_from_file(saved("café жук\n"))
    assert "".join(tokens) == "caféжук"  # Where the tokens are cut has its own check.


@check("A file may be locked, or be a folder, or have a name that no file can have. Catch OSError "
       "itself, which covers them all.", weight=0.5, needs="test_missing_file")
def test_unreadable_file() -> None:
    """The message is printed for every file that cannot be read."""
    for name in observe.unreadable_names():
        assert_reported_as_unreadable(name)


@check("An empty file can be read, so it prints nothing.", weight=0.5, needs="test_missing_file")
def test_empty_file() -> None:
    """An empty file gives no tokens and no message."""
    assert MESSAGE not in lines_printed_for_no_tokens(saved("")), f"It printed {MESSAGE!r}."
