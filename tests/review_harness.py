"""`slm review`, started as a marker would, and a browser to open it in."""
import json
import re
import shutil
import subprocess
import sys
import urllib.error
import urllib.request
from contextlib import contextmanager

import pytest

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Review:
    def __init__(self, folder, cwd=None):
        self.process = subprocess.Popen(
            [sys.executable, "-m", "grader", "review", folder, "--no-browser"], cwd=cwd, text=True,
            stdout=subprocess.PIPE)
        self.address = re.search(r"http\S+", self.process.stdout.readline())[0]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.communicate()

    def ask(self, path="", form=None, **headers):
        """Return the status and the text of an answer."""
        request = urllib.request.Request(urllib.request.urljoin(self.address, path),
                                         form and json.dumps(form).encode(), headers)
        try:
            with DIRECT.open(request) as reply:
                return reply.status, reply.read().decode(errors="replace")
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()

    def pane(self, student, part):
        """Return the fields that the page adds to each form in one part of a student's panel."""
        return fields_in(self.ask(f"panel?student={student}")[1], student=student, part=part)[0]

    def submit(self, student, part, action, **fields):
        status, text = self.ask("decisions", self.pane(student, part) | {"action": action} | fields)
        assert status == 200, text


def fields_in(page, **wanted):
    """Return the fields of a page's forms and panes, where they include those wanted."""
    found = map(json.loads, re.findall(r"data-(?:fields|write)='(.*?)'", page))
    return [fields for fields in found if wanted.items() <= fields.items()]


def open_student(page, name):
    page.click(f"button[data-student='{name}']")
    page.wait_for_selector(f".pane[data-student='{name}']:visible")


def save(page, form, reason, points, expecting="Saved"):
    page.fill(f"{form} [name=reason]", reason)
    page.fill(f"{form} [name=points]", points)
    press(page, f"{form} .primary", expecting)


def press(page, button, expecting="Saved", **options):
    page.evaluate("document.getElementById('toast').firstChild?.remove()")
    page.click(button, **options)
    page.wait_for_selector(f"#toast:has-text('{expecting}')", state="attached")


@contextmanager
def chromium():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path)
