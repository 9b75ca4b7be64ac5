"""The texts that are loaded."""
import re
import threading
from collections.abc import Collection, Iterable
from hashlib import sha256
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from grader.course.settings import MB
from grader.errors import UsageError
from grader.files import cannot_read

MAX_MB = 8
MAX_TEXTS = 30
TOO_LARGE = f"The explorer holds at most {MAX_TEXTS} texts, and {MAX_MB} MB in all."
# Project Gutenberg's licence lies outside these. A long title wraps the first onto a second line.
BOOK_START = re.compile(r"^ *\*\*\* ?START OF[^*]{0,300}\*\*\*", re.MULTILINE)
BOOK_END = re.compile(r"^ *\*\*\* ?END OF|^End of (?:the )?Project Gutenberg", re.MULTILINE)
ANY_WORD = re.compile(r"[^\W_]+")  # Some models find such words, and others fewer.
PLAIN_WORD = re.compile(r"[^\W\d_]\S*")  # Every model finds these.


class Text(NamedTuple):
    id: str
    name: str
    content: str
    size: int


def require_words(texts: Iterable[Text], count: int, word: re.Pattern[str]) -> None:
    if all(len(list(islice(word.finditer(text.content), count))) < count for text in texts):
        raise UsageError(f"This model needs a text of at least {count} words. Add a longer one. "
                         "A model may leave out numbers, or need spaces between words.")


class LoadedTexts:
    def __init__(self) -> None:
        self.texts: tuple[Text, ...] = ()  # Never changed in place, so readers need no lock.
        self._given: tuple[Text, ...] = ()
        self._lock = threading.Lock()

    @property
    def removed(self) -> list[Text]:
        """Return the texts that the explorer opened with and has lost, which can be added back."""
        loaded = {text.id for text in self.texts}
        return [text for text in self._given if text.id not in loaded]

    def open_with(self, paths: Iterable[Path]) -> None:
        for path in paths:
            self.add_file(path)
        self._given = self.texts

    def restore(self, text_id: str) -> None:
        for text in self._given:
            if text.id == text_id:
                self._add(text, replacing=[each for each in self.texts if each.name == text.name
                                           and each not in self._given])

    def add_file(self, path: Path, name: str = "") -> None:
        try:
            with path.open("rb") as stream:
                self._add(_text(name or path.name, stream.read(MAX_MB * MB + 1)))
        except OSError as error:
            raise cannot_read(path, error) from None

    def add(self, name: str, saved: bytes) -> None:
        """Add a text from the page. One that has the same name is taken for its earlier draft."""
        self._add(_text(name, saved), [text for text in self.texts if text.name == name][-1:])

    def _add(self, text: Text, replacing: Collection[Text] = ()) -> None:
        with self._lock:
            if any(other.id == text.id for other in self.texts):
                return
            texts = (*(other for other in self.texts if other not in replacing), text)
            if len(texts) > MAX_TEXTS or sum(each.size for each in texts) > MAX_MB * MB:
                raise UsageError(f"There is no room for {text.name}. {TOO_LARGE}")
            self.texts = texts

    def remove(self, text_id: str) -> None:
        with self._lock:
            self.texts = tuple(text for text in self.texts if text.id != text_id)


def _text(name: str, saved: bytes) -> Text:
    if len(saved) > MAX_MB * MB:
        raise UsageError(f"{name} is too large. {TOO_LARGE}")
    not_utf8 = UsageError(f"{name} is not UTF-8 text. Open it in an editor, and save it as plain "
                          "text with the encoding UTF-8.")
    try:
        content = saved.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise not_utf8 from None
    if "\0" in content:  # UTF-16, or no text at all.
        raise not_utf8
    if books := BOOK_START.split(content)[1:]:  # There are several, where books have been joined.
        content = "".join(BOOK_END.split(book, maxsplit=1)[0] for book in books)
    if not content.strip():
        raise UsageError(f"{name} is empty.")
    return Text(sha256(content.encode()).hexdigest()[:16], name, content, len(saved))
