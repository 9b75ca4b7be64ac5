"""The course's books: found in the user's own folder, or downloaded once to a cache."""
import logging
import os
import sys
from pathlib import Path

from grader.course import Course, read_toml
from grader.course.rubric import Table
from grader.errors import UsageError

TIMEOUT_SECONDS = 15


class Book(Table, kw_only=True, frozen=True):
    title: str
    folder: str
    file: str
    sha256: str


class BookList(Table, kw_only=True, frozen=True):
    """The shape of assignment/books.toml."""

    source: str
    books: dict[str, Book]


class Library:
    def __init__(self, course: Course) -> None:
        self._list = read_toml(course.root / "assignment/books.toml", BookList)
        self.titles = {name: book.title for name, book in self._list.books.items()}
        folder = os.environ.get("SLM_BOOKS")
        own = Path(folder).expanduser().absolute().glob("*") if folder else ()
        self._own = {path.stem.lower(): path for path in own
                     if path.suffix.lower() == ".txt" and path.is_file()}

    def fetch(self, *names: str) -> list[Path]:
        """Return the path of each book. A mistyped name is refused before any download."""
        wanted = [name.lower() for name in names]
        known = [*self.titles, *sorted(self._own.keys() - self.titles.keys())]
        if unknown := [name for name in wanted if name not in known]:
            raise UsageError(f"There is no book {unknown[0]!r}. The books are {', '.join(known)}.")
        return [self._own.get(name) or self._download(name) for name in wanted]

    def _download(self, name: str) -> Path:
        import pooch
        import requests

        book = self._list.books[name]
        source = os.environ.get("SLM_BOOKS_URL") or self._list.source
        url = f"{source.rstrip('/')}/{book.folder}/{book.file}"
        cache = os.environ.get("SLM_BOOKS_CACHE") or pooch.os_cache("slm-books")

        def download(url: str, draft: str, _: object) -> None:
            print(f"Downloading {book.title}...", file=sys.stderr)
            pooch.HTTPDownloader(sys.stderr.isatty(), timeout=TIMEOUT_SECONDS)(url, draft, None)

        pooch.get_logger().setLevel(logging.ERROR)
        try:
            return Path(pooch.retrieve(url, book.sha256, f"{name}.txt", cache, downloader=download))
        except requests.HTTPError as error:
            cause = f"The server refused: {error}."
        except requests.RequestException:
            cause = f"There was no whole answer from {source}. Check your connection."
        except ValueError:
            cause = f"What came from {url} has the wrong checksum, so it was not kept."
        except OSError:
            cause = f"The cache at {cache} cannot be written. Name another in SLM_BOOKS_CACHE."
        raise UsageError(f"Could not download {book.title}. {cause} If you have a copy, save it "
                         f"as {name}.txt in a folder, and name that folder in SLM_BOOKS.")
