"""The HTML: a feedback page per student, and the instructor's page of the whole class."""
import statistics
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import msgspec
from markupsafe import Markup

from grader.batch.cache_key import digest_of
from grader.gradebook.output import INDEX, REPORTS, Output, report_names
from grader.gradebook.rows import Row, is_awaited
from grader.gradebook.store import Store
from grader.lms.sheets import points_text
from grader.lms.student import Student
from grader.record import Report
from grader.report.json_file import as_json
from grader.review.similarity import hashes_in, shared_lines, similar_pairs

BINS = 10


class Match(NamedTuple):
    """A similar pair, with the lines to mark in each one's files."""

    rows: tuple[Row, Row]
    share: float
    lines: list[dict[int, list[int]]]


class Pages:
    def __init__(self, output: Output, store: Store, students: list[Student]) -> None:
        self.output, self.store = output, store
        self.names = report_names(students)
        self.on_disk = {path.name for path in (output.folder / REPORTS).iterdir()}

    def write_student(self, row: Row, report: Report | None) -> None:
        """Write a student's files and their panel of the class page, if any would change."""
        name = self.names[row.student]
        signature = digest_of(report, row.digest, row.student.name, row.status).encode()
        if (report and self.store.get("signature", name) == signature
                and {f"{name}.json", f"{name}.html"} <= self.on_disk):
            return
        self.store.put("signature", name, b"")  # If we are killed now, it is all written again.
        if report:  # After a fault of ours, the student keeps the files of an earlier run.
            self.output.write(f"{REPORTS}/{name}.json", as_json(report))
            self.output.write(f"{REPORTS}/{name}.html", _render("feedback", row=row, report=report))
        files = msgspec.json.decode(self.store.get("files", row.digest) or b"{}")
        self.store.put("panel", name, _render("panel", row=row, report=report, files=files))
        self.store.put("signature", name, signature)

    def write_index(self, rows: list[Row], points: float, **facts: Any) -> None:
        totals = [row.total for row in rows if row.total is not None and row.student.attempts]
        spread = [0] * BINS
        for total in totals:
            spread[min(BINS - 1, int(total * BINS / (points or 1)))] += 1
        pieces = _template("index").generate(
            rows=rows, names=self.names, points=points, totals=totals, spread=spread,
            median=statistics.median(totals or [0]), mean=statistics.fmean(totals or [0]),
            matches=list(self._matches(rows)), panel=self._panel, **facts)
        self.output.write(INDEX, (piece.encode(errors="replace") for piece in pieces))

    def remove_others(self) -> None:
        """Remove the reports of those who are no longer in the class."""
        for name in self.store.unused("signature"):
            self._remove(name)
        self.store.forget_unused("signature", "panel")

    def _remove(self, name: str) -> None:
        self.output.remove(f"{REPORTS}/{name}.json", f"{REPORTS}/{name}.html")

    def _panel(self, row: Row) -> Markup:
        return Markup(self.store.get("panel", self.names[row.student]).decode())

    def _matches(self, rows: list[Row]) -> Iterator[Match]:
        # A group hands in one attempt, and is not a copy of itself.
        rows = list({id(row.student.newest): row for row in rows if row.student.attempts}.values())
        works = [hashes_in(self.store.get("prints", row.digest)) for row in rows]
        for pair in similar_pairs(works):
            both = rows[pair.left], rows[pair.right]
            yield Match(both, pair.share,
                        [shared_lines(self.store.get("prints", row.digest), pair) for row in both])


def _render(name: str, **facts: Any) -> bytes:
    return _template(name).render(facts).encode(errors="replace")


def _template(name: str) -> jinja2.Template:
    return _templates().get_template(f"{name}.html")


def _markdown(text: str) -> Markup:
    """Lay out a student's prose. Their HTML, links and pictures stay text."""
    from markdown_it import MarkdownIt

    return Markup(MarkdownIt("js-default").disable(
        ["link", "image", "autolink", "reference"]).render(text))


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")), autoescape=True,
        undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True, auto_reload=False)
    templates.filters.update(points=points_text, markdown=_markdown)
    templates.tests["awaited"] = is_awaited
    return templates
