import compileall
import os
import re
import signal

import pytest

# Or each submission that a test grades would annotate this project's own job.
os.environ.pop("GITHUB_ACTIONS", None)
os.environ.pop("SLM_COURSE", None)
# Or each pytest that a test starts would rewrite the assertions of all its plugins again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Its idle threads spin, on cores that other tests need.
# A shell's background job ignores Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

pytest.register_assert_rewrite("class_harness", "harness")


def pytest_configure(config):
    """Compile the engine once. Otherwise every copy of the course may have to do it again."""
    checks = re.compile(r"\b(official|example)[\\/]")
    compileall.compile_dir(config.rootpath / "grader", rx=checks, quiet=2)


@pytest.fixture
def work(tmp_path):
    """A folder that holds the reference for parts a and b, for a test to spoil."""
    from harness import copy_solution

    return copy_solution(tmp_path / "work")


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """A tiny course, on which to grade a class. Every command of the test takes this course."""
    from class_harness import Desk

    desk = Desk(tmp_path)
    monkeypatch.setenv("SLM_COURSE", str(desk.course))
    return desk


@pytest.fixture(scope="module")
def browser():
    from review_harness import chromium

    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """Opens an address in a new tab. An error in any script fails the test."""
    context, errors = browser.new_context(), []
    context.on("weberror", lambda error: errors.append(error.error))

    def visit(address):
        page = context.new_page()
        page.goto(address)
        return page

    yield visit
    context.close()
    assert not errors


@pytest.fixture
def review(desk):
    from review_harness import Review

    with Review(desk.out, desk.course) as review:
        yield review
