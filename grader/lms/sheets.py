"""CSV files: read as spreadsheets save them, and written so that text stays text."""
import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from grader.errors import UsageError
from grader.files import cannot_read
from grader.lms.text import decoded, label_of

MAX_MB = 20
MAX_TITLE_ROWS = 30
Cell = str | float | None


class Verbatim(str):
    """A cell that must go back to the LMS exactly as it came."""


class Sheet(NamedTuple):
    path: Path
    header: list[str]
    rows: list[tuple[int, list[str]]]  # With line numbers, and at least as wide as the header.
    untrimmed: dict[int, list[str]]  # By line number.

    def column(self, *labels: str) -> int | None:
        """Find the first of these columns that is there."""
        found = [label_of(cell) for cell in self.header]
        return next((found.index(label) for label in labels if label in found), None)


def parse_sheet(path: Path, text: str, is_header: Callable[[set[str]], bool], needs: str) -> Sheet:
    """Read the rows below the first one whose labels satisfy `is_header`."""
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator,
                            skipinitialspace=True, strict=False)
        try:
            untrimmed = {reader.line_num: row for row in reader}
        except csv.Error as error:
            raise UsageError(f"{path}, line {reader.line_num}: {error}.") from None
        rows = [(line, [cell.strip() for cell in row]) for line, row in untrimmed.items()
                if any(map(str.strip, row))]
        for place, (_, header) in enumerate(rows[:MAX_TITLE_ROWS]):
            if is_header(set(map(label_of, header))):
                body = [(line, row + [""] * (len(header) - len(row)))
                        for line, row in rows[place + 1:] if row != header]
                return Sheet(path, header, body, untrimmed)
    raise UsageError(f"{path} has no header row with {needs}.")


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            content = stream.read(MAX_MB * 1_000_000 + 1)
    except OSError as error:
        raise cannot_read(path, error) from None
    if len(content) > MAX_MB * 1_000_000:
        raise UsageError(f"{path} is larger than {MAX_MB} MB, which is too much for a class list.")
    text = decoded(content)
    if "\0" in text:  # As in every .xlsx, .xls and .ods.
        raise UsageError(f"{path} is not a CSV file. In the spreadsheet, save it as CSV UTF-8.")
    return text


def number_in(cell: str) -> float | None:
    """Read points as people type them. 1,234 is in doubt, and is no number."""
    text = re.sub("[\N{MINUS SIGN}\N{EN DASH}]", "-", normalize("NFKC", cell).lstrip("'"))
    text = re.sub(r"(?<=[-+]) +", "", text)
    if not re.fullmatch(r"[-+]?(\d{1,6}(\.\d*|,\d\d?|,\d{4,})?|[.,]\d+)(E[-+]0\d)?", text):
        return None
    return float(text.replace(",", "."))


def moment_in(cell: str) -> datetime | None:
    """Read a date, which ends at midnight unless it has a time. 03/04/2027 is in doubt."""
    from dateutil.parser import parse

    text = normalize("NFKC", cell)
    if numeric := re.search(r"(?<![\d./-])(\d\d?)[./-](\d\d?)[./-]\d\d", text):
        if int(numeric[1]) != int(numeric[2]) and max(map(int, numeric.groups())) <= 12:
            return None
    elif not re.search(r"\d{4}", text) or len(re.findall(r"\d+", text)) < 2:
        return None
    try:
        moment: datetime = parse(text, tzinfos=_known_offset)
    except (ValueError, OverflowError):
        return None
    has_time = re.search(r"\d:\d|\d ?[ap]\.?m", text, re.IGNORECASE)
    return moment if has_time else moment.replace(hour=23, minute=59, second=59)


def _known_offset(name: str | None, seconds: int | None) -> int | None:
    if name and seconds is None:
        raise ValueError(f"{name} stands for several time zones")
    return seconds


def as_csv(rows: Iterable[Sequence[Cell]], bom: bool = True, quote_all: bool = False) -> bytes:
    """Return the rows in UTF-8. Without a BOM, Excel misreads all that is not ASCII."""
    stream = io.StringIO()
    writer = csv.writer(stream, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL)
    writer.writerows(map(_inert, row) for row in rows)
    text = stream.getvalue()
    return text.encode("utf-8-sig" if bom and not text.isascii() else "utf-8", "replace")


def _inert(cell: Cell) -> str:
    if isinstance(cell, Verbatim):
        return cell
    if not isinstance(cell, str):
        return "" if cell is None else points_text(cell)
    return f"'{cell}" if re.match(r"\s*[-=+@].", cell, re.DOTALL) else cell


def points_text(points: float) -> str:
    return f"{round(points, 2) + 0:.10g}"
