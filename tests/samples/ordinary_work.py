"""What a test may do in its own folder. It passes under plain pytest, and as a student's own."""
import asyncio
import errno
import fcntl
import mimetypes
import mmap
import os
import select
import shelve
import shutil
import signal
import sqlite3
import stat
import sys
import tarfile
import tempfile
import threading
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "file.txt"
    path.write_text("content")
    return path


@pytest.fixture
def folder(tmp_path):
    path = tmp_path / "folder"
    path.mkdir()
    return path


def mode(path):
    return stat.S_IMODE(os.stat(path).st_mode)


def test_touch(tmp_path, file):
    (tmp_path / "empty").touch()
    assert (tmp_path / "empty").read_text() == ""
    os.utime(file, (1, 1))
    file.touch()
    assert file.stat().st_mtime > 1 and file.read_text() == "content"


def test_times(file, folder):
    for path in (file, folder):
        os.utime(path, ns=(5, 1_000_000_007))
        assert (path.stat().st_atime_ns, path.stat().st_mtime_ns) == (5, 1_000_000_007)
    with open(file) as stream:
        os.utime(stream.fileno(), (3, 4))
    assert file.stat().st_mtime == 4


def test_truncate(file):
    os.truncate(file, 4)
    assert file.read_text() == "cont"
    with open(file, "r+") as stream:
        stream.truncate(2)
        os.posix_fallocate(stream.fileno(), 0, 3)
    assert file.read_text() == "co\0"


def test_rename_across_folders(tmp_path, file, folder):
    with open(file) as held:
        file.rename(folder / "moved")
        assert os.path.samestat(os.fstat(held.fileno()), os.stat(folder / "moved"))
    file.write_text("old")
    os.replace(folder / "moved", file)
    assert file.read_text() == "content"
    os.renames(f"{folder}/", tmp_path / "a/b/c")
    assert (tmp_path / "a/b/c").is_dir() and not folder.exists()


def test_relative_paths(monkeypatch, file, folder):
    monkeypatch.chdir(folder)
    os.rename("../file.txt", "λ")
    os.chmod("λ", 0o640)
    parent = os.open("..", os.O_RDONLY)
    os.rename("λ", "back", dst_dir_fd=parent)
    os.utime("back", (1, 2), dir_fd=parent)
    os.close(parent)
    assert (mode("../back"), os.stat("../back").st_mtime) == (0o640, 2)


def test_the_working_folder():
    Path("here").touch()
    os.utime(".")
    os.chmod(".", mode("."))
    os.replace("here", "there")
    os.remove("there")


@pytest.mark.parametrize("call, code", [
    (lambda: os.chmod("missing", 0o600), errno.ENOENT),
    (lambda: os.chmod("", 0o700), errno.ENOENT),
    (lambda: os.utime("missing"), errno.ENOENT),
    (lambda: os.utime("file.txt/"), errno.ENOTDIR),
    (lambda: os.truncate("folder", 0), errno.EISDIR),
    (lambda: os.truncate("file.txt", -1), errno.EINVAL),
    (lambda: os.rename("missing", "folder/new"), errno.ENOENT),
    (lambda: os.rename("file.txt", "missing/new"), errno.ENOENT),
    (lambda: os.rename("file.txt", "folder"), errno.EISDIR),
    (lambda: os.rename("folder", "folder/inner"), errno.EINVAL),
    (lambda: os.link("file.txt", "folder"), errno.EEXIST),
    (lambda: os.chmod("x" * 300, 0o600), errno.ENAMETOOLONG),
])
def test_errors(monkeypatch, file, folder, call, code):
    monkeypatch.chdir(file.parent)
    with pytest.raises(OSError) as raised:
        call()
    assert raised.value.errno == code


def test_copies_keep_modes_and_times(tmp_path, file, folder):
    file.chmod(0o751)
    os.utime(file, (1, 2))
    shutil.copy2(file, folder)
    (folder / "link").symlink_to("file.txt")
    shutil.copytree(folder, tmp_path / "tree", symlinks=True)
    copy = Path(shutil.move(tmp_path / "tree", folder), "link")
    assert copy.is_symlink() and (mode(copy), copy.stat().st_mtime) == (0o751, 2)
    shutil.rmtree(folder)


def test_archives(tmp_path, file, folder):
    file.chmod(0o700)
    os.utime(file, (10 ** 9, 10 ** 9))
    with tarfile.open(tmp_path / "a.tgz", "w:gz") as archive:
        archive.add(file, "kept")
    with tarfile.open(tmp_path / "a.tgz") as archive:
        archive.extraction_filter = lambda member, _: member
        archive.extractall(folder)
    assert (mode(folder / "kept"), (folder / "kept").stat().st_mtime) == (0o700, 10 ** 9)
    zipped = shutil.make_archive(str(tmp_path / "b"), "zip", folder)
    assert zipfile.Path(zipped, "kept").read_text() == "content"


def test_modes(file, folder):
    for path in (file, folder):
        inode = path.stat().st_ino
        path.chmod(0o754)
        os.chown(path, os.getuid(), -1)
        assert (mode(path), path.stat().st_ino) == (0o754, inode)
    with open(file) as stream:
        os.fchmod(stream.fileno(), 0o600)
    assert mode(file) == 0o600


def test_a_locked_file(file):
    file.chmod(0)
    with pytest.raises(PermissionError):
        file.read_text()
    with pytest.raises(PermissionError):
        os.truncate(file, 0)
    file.chmod(0o400)
    assert file.read_text() == "content"


def test_a_locked_folder_stays_locked(folder):
    (folder / "inner").mkdir(0)
    folder.chmod(0)
    for _ in range(300):
        with pytest.raises(PermissionError):
            os.listdir(folder)
        time.sleep(0.001)
    folder.chmod(0o500)
    with pytest.raises(PermissionError):
        (folder / "new").touch()
    assert mode(folder / "inner") == 0
    folder.chmod(0o700)
    (folder / "inner").rmdir()


def test_umask(tmp_path, file):
    assert mode(file) == 0o644
    before = os.umask(0o027)
    (tmp_path / "new").touch()
    assert (before, os.umask(before), mode(tmp_path / "new")) == (0o022, 0o027, 0o640)


def test_symbolic_links(file, folder):
    link = folder / "link"
    link.symlink_to(file)
    link.chmod(0o600)
    os.utime(link, (1, 2))
    os.utime(link, (3, 4), follow_symlinks=False)
    assert (mode(file), file.stat().st_mtime, link.lstat().st_mtime) == (0o600, 2, 4)
    os.link(link, file.with_name("twin"), follow_symlinks=False)
    assert file.with_name("twin").is_symlink() and link.resolve() == file.resolve()


def test_hard_links(file, folder):
    os.link(file, folder / "twin")
    (folder / "twin").write_text("shared")
    assert (file.read_text(), file.stat().st_nlink) == ("shared", 2)


@pytest.mark.parametrize("make", [tempfile.TemporaryFile, tempfile.NamedTemporaryFile,
                                  lambda: tempfile.SpooledTemporaryFile(1)])
def test_temporary_files(make):
    with make() as stream:
        stream.write(b"content")
        os.fchmod(stream.fileno(), 0o640)
        stream.seek(0)
        assert (stream.read(), mode(stream.fileno())) == (b"content", 0o640)


def test_temporary_folders(file):
    with tempfile.TemporaryDirectory() as name:
        fd, path = tempfile.mkstemp(dir=tempfile.mkdtemp(dir=name))
        os.fsync(fd)
        os.close(fd)
        os.replace(path, file)
        os.chmod(name, 0o500)
    assert file.read_text() == "" and not os.path.exists(name)


def test_mmap(file):
    with open(file, "r+b") as stream, mmap.mmap(stream.fileno(), 0) as view:
        view[:1] = b"C"
        view.flush()
        view.resize(4)
    assert file.read_text() == "Cont"


def test_small_maps_of_nameless_files():
    views = []
    for _ in range(10):
        with tempfile.TemporaryFile() as stream:
            stream.truncate(10)
            views.append(mmap.mmap(stream.fileno(), 0))
    time.sleep(0.2)
    assert [len(view) for view in views] == [10] * 10


@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_sqlite(tmp_path, journal):
    database = sqlite3.connect(tmp_path / "words.db")
    assert database.execute(f"pragma journal_mode={journal}").fetchone() == (journal,)
    database.executescript("create table t (n); insert into t values (7); vacuum")
    assert database.execute("select n from t").fetchall() == [(7,)]
    database.close()


def test_shelve(tmp_path):
    with shelve.open(str(tmp_path / "shelf")) as shelf:
        shelf["key"] = [1]
    with shelve.open(str(tmp_path / "shelf")) as shelf:
        assert shelf["key"] == [1]


def test_locks(file):
    with open(file, "r+") as first, open(file) as second:
        fcntl.lockf(first, fcntl.LOCK_EX)
        fcntl.flock(first, fcntl.LOCK_EX)
        with pytest.raises(BlockingIOError):
            fcntl.flock(second, fcntl.LOCK_EX | fcntl.LOCK_NB)


def test_many_open_files(file):
    streams = [open(file) for _ in range(100)]
    assert {stream.read() for stream in streams} == {"content"}
    for stream in streams:
        stream.close()


def test_fifo(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    threading.Thread(target=(tmp_path / "fifo").write_text, args=["through"]).start()
    assert (tmp_path / "fifo").read_text() == "through"


def test_pipes():
    reader, writer = os.pipe()
    os.set_blocking(reader, False)
    os.set_inheritable(reader, True)
    with pytest.raises(BlockingIOError):
        os.read(reader, 1)
    os.write(writer, b"x")
    assert select.select([reader], [], [], 0)[0] == [reader]


def test_there_is_no_terminal(file):
    with open(file) as stream, pytest.raises(OSError) as raised:
        assert not stream.isatty() and not sys.stdout.isatty() and not sys.stdin.isatty()
        os.get_terminal_size(stream.fileno())
    assert raised.value.errno == errno.ENOTTY and shutil.get_terminal_size().columns > 0


def test_threads(tmp_path):
    barrier = threading.Barrier(32, timeout=5)

    def work(number):
        barrier.wait()
        (tmp_path / str(number)).touch()
        (tmp_path / str(number)).chmod(0o600 + number)
        return mode(tmp_path / str(number)) - 0o600

    with ThreadPoolExecutor(32) as pool:
        assert list(pool.map(work, range(32))) == list(range(32))


def test_asyncio(file):
    async def main():
        return await asyncio.gather(asyncio.sleep(0.01, "slept"), asyncio.to_thread(file.read_text))

    assert asyncio.run(main()) == ["slept", "content"]


@pytest.mark.parametrize("send", [lambda: signal.setitimer(signal.ITIMER_REAL, 0.01),
                                  lambda: signal.raise_signal(signal.SIGALRM),
                                  lambda: os.kill(os.getpid(), signal.SIGALRM)])
def test_signals_to_itself(send):
    def ring(*_):
        raise TimeoutError

    before = signal.signal(signal.SIGALRM, ring)
    signal.alarm(100)
    assert signal.alarm(0) == 100
    with pytest.raises(TimeoutError):
        send()
        time.sleep(3)
    signal.signal(signal.SIGALRM, before)


def test_captured_output(capfd):
    os.write(1, b"low")
    assert capfd.readouterr().out == "low"


def test_facts_about_the_system(tmp_path):
    os.sched_setaffinity(0, os.sched_getaffinity(0))
    assert os.cpu_count() and shutil.disk_usage(tmp_path).total
    assert mimetypes.guess_type("a.txt")[0] == "text/plain"
