"""`slm books`, against a mirror that the tests serve themselves."""
import hashlib
import os
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from harness import copy_course, slm

BOOKS = {"fox": b"\xef\xbb\xbfThe fox ran.\r\n", "owl": b"The owl sang.\n"}
NAMES = "alice scarlet hound sherlock casebook bleak wild sawyer finn jungle".split()


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):  # noqa: N802
        self.server.asked.append(self.path)
        content = self.server.files.get(self.path.rpartition("/")[2])
        if content is None:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Length", len(content) + self.server.missing_bytes)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror():
    with HTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.files = {f"{name}-0.txt": content for name, content in BOOKS.items()}
        server.asked, server.missing_bytes = [], 0
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """A course whose catalogue holds two tiny books."""
    folder = copy_course(tmp_path_factory.mktemp("course"))
    (folder / "assignment/books.toml").write_text('source = "unused"\n' + "".join(
        f'[books.{name}]\ntitle = "The {name}"\nfolder = "{name}/1"\nfile = "{name}-0.txt"\n'
        f'sha256 = "{hashlib.sha256(content).hexdigest()}"\n' for name, content in BOOKS.items()))
    return folder


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "cache"


@pytest.fixture
def books(course, mirror, cache):
    def run(*args, cwd=course, **variables):
        return slm("books", *args, cwd=cwd, env=os.environ | {
            "SLM_BOOKS": "", "SLM_BOOKS_CACHE": str(cache), "no_proxy": "*",
            "SLM_BOOKS_URL": f"http://127.0.0.1:{mirror.server_port}/",
        } | {name: str(value) for name, value in variables.items()})

    return run


@pytest.fixture
def nowhere():
    """The address of a port that is ours, and on which nothing listens."""
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{unused.getsockname()[1]}"


def contents(run):
    assert run.returncode == 0, run.stderr
    return [Path(line).read_bytes() for line in run.stdout.splitlines()]


def refusal(run):
    assert (run.returncode, run.stdout) == (2, "")
    assert "Traceback" not in run.stderr
    return run.stderr


def test_paths_come_in_the_order_asked_and_progress_goes_to_stderr(books, mirror):
    run = books("OWL", "fox")
    assert contents(run) == [BOOKS["owl"], BOOKS["fox"]]
    assert run.stderr == "Downloading The owl...\nDownloading The fox...\n"
    assert mirror.asked == ["/owl/1/owl-0.txt", "/fox/1/fox-0.txt"]


def test_no_name_means_every_book_and_the_cache_then_works_offline(books, nowhere):
    assert contents(books()) == list(BOOKS.values())
    again = books(SLM_BOOKS_URL=nowhere)
    assert (contents(again), again.stderr) == (list(BOOKS.values()), "")


def test_a_damaged_copy_in_the_cache_is_replaced(books, cache):
    cache.mkdir()
    (cache / "fox.txt").write_text("The f")
    assert contents(books("fox")) == [BOOKS["fox"]]


def test_own_copies_are_used_as_they_are(books, mirror, tmp_path):
    (tmp_path / "Fox.TXT").write_bytes(b"Another edition.")
    (tmp_path / "hare.txt").write_bytes(b"Not in the catalogue.")
    assert contents(books("fox", "hare", "owl", SLM_BOOKS=tmp_path)) == [
        b"Another edition.", b"Not in the catalogue.", BOOKS["owl"]]
    assert mirror.asked == ["/owl/1/owl-0.txt"]


def test_a_mistyped_name_is_refused_before_any_download(books, mirror):
    assert "no book 'owk'. The books are fox, owl." in refusal(books("fox", "owk"))
    assert mirror.asked == []


def test_offline(books, nowhere):
    message = refusal(books("fox", SLM_BOOKS_URL=nowhere))
    assert "Check your connection" in message and "fox.txt" in message and "SLM_BOOKS" in message


@pytest.mark.parametrize("served, cause", [(b"A login page", "wrong checksum"), (None, "404")])
def test_a_wrong_answer_is_not_kept_and_no_path_is_printed(books, mirror, cache, served, cause):
    mirror.files["owl-0.txt"] = served
    assert cause in refusal(books("fox", "owl"))
    assert os.listdir(cache) == ["fox.txt"]


def test_a_download_that_breaks_off_is_not_kept(books, mirror, cache):
    mirror.missing_bytes = 100
    assert "Check your connection" in refusal(books("fox"))
    assert os.listdir(cache) == []


def test_a_cache_that_cannot_be_written(books, cache):
    cache.write_text("A file is in the way.")
    assert "SLM_BOOKS_CACHE" in refusal(books("fox"))


def test_the_course_lists_its_ten_books(books, mirror):
    lines = books("--list", cwd=None).stdout.splitlines()
    assert [line.split()[0] for line in lines] == NAMES
    assert mirror.asked == []


def test_the_checksums_are_those_of_the_real_books(books, mirror):
    files = {"sherlock": "1661.txt", "casebook": "69700-0.txt", "wild": "215-0.txt",
             "sawyer": "74-0.txt"}
    copies = [Path(os.environ.get("SLM_BOOKS", ""), f"{name}.txt") for name in files]
    if not all(copy.is_file() for copy in copies):
        pytest.skip("SLM_BOOKS does not hold these books")
    mirror.files = {file: copy.read_bytes() for file, copy in zip(files.values(), copies)}
    assert contents(books(*files, cwd=None)) == list(mirror.files.values())


def test_books_are_copied_to_a_folder_and_an_edited_copy_is_kept(books, tmp_path):
    folder = tmp_path / "my books"
    assert books("owl", "--to", folder).stdout == f"{folder / 'owl.txt'}\n"
    assert (folder / "owl.txt").read_bytes() == BOOKS["owl"]
    (folder / "owl.txt").write_text("edited")
    assert books("fox", "owl", "--to", folder).returncode == 0
    assert (folder / "owl.txt").read_text() == "edited" and (folder / "fox.txt").is_file()
