"""The line that a comment is on, and where that line is in a later version of its file."""
from difflib import SequenceMatcher

from grader.errors import UsageError
from grader.gradebook.decisions.comments import Line
from grader.gradebook.records import Work
from grader.gradebook.store import Store
from grader.gradebook.work import FILES, load_file
from grader.record import plain
from grader.review.shown_text import text_of


def line_in(term: Store, work: Work, file: str, number: int) -> Line:
    lines = _lines(term, file, work.files.get(file, ""))
    if not 0 < number <= len(lines):
        raise UsageError("There is no such line.")
    return Line(file=file, digest=work.files[file], number=number,
                place=work.place_of(file, number), code=lines[number - 1])


def moved_line(term: Store, line: Line, work: Work) -> Line | None:
    """Follow a line into new work, unless it is gone. No two lines end up as one."""
    old = _lines(term, line.file, line.digest)
    new = _lines(term, line.file, work.files.get(line.file, ""))
    if old.count(line.code) == new.count(line.code) == 1:  # It may have moved far.
        return line_in(term, work, line.file, new.index(line.code) + 1)
    for start, new_start, size in SequenceMatcher(None, old, new).get_matching_blocks():
        if start < line.number <= start + size:
            return line_in(term, work, line.file, line.number - start + new_start)
    return None


def _lines(term: Store, file: str, digest: str) -> list[str]:
    """Return a file's lines as a comment quotes them. The folder may not have that version."""
    if not term.has(FILES, digest):
        return []
    text = text_of(file, load_file(term, digest))
    return [plain(line.expandtabs().strip(), 300) for line in text.split("\n")]
