"""Puts our feedback in an LMS's comment column, without touching what a teacher wrote there."""
import html
import re
import zlib

from grader.lms.sheets import Verbatim

START, END = "Feedback from the grader:", "(End of the feedback from the grader"
OURS = re.compile(rf"{re.escape(START)}(?P<text>.*){re.escape(END)}(?:, no\. (?P<sum>\d+))?\.\)",
                  re.DOTALL)
MAX_CHARACTERS = 4000  # A spreadsheet's cell holds 32,767, and escaping makes text longer.


def has_teachers_words(cell: str) -> bool:
    return bool(_with_ours_replaced(cell, "").strip())


def with_our_comment(existing: str, text: str) -> Verbatim:
    """Return the cell as HTML. It is ours to fill only if it is empty, or where we wrote before."""
    if len(text) > MAX_CHARACTERS:
        text = text[:MAX_CHARACTERS].rpartition("\n")[0] + "\n[and more]"
    ours = "<br>".join([START, *html.escape(text, quote=False).splitlines(),
                        f"{END}, no. {_checksum(text)}.)"])
    return Verbatim(_with_ours_replaced(existing, ours) if existing.strip() else ours)


def _with_ours_replaced(cell: str, new: str) -> str:
    """Leave our comment if a teacher has edited it. An export may be HTML or plain text."""
    def replacement(found: re.Match[str]) -> str:
        forms = found["text"], html.unescape(re.sub(r"<[^>]*>", "", found["text"]))
        return new if found["sum"] in (None, *map(_checksum, forms)) else found[0]

    return OURS.sub(replacement, cell)


def _checksum(text: str) -> str:
    """Use only the letters and digits that every export and spreadsheet keeps."""
    return str(zlib.crc32(re.sub(r"[^0-9A-Za-z]", "", text).encode()) % 100_000)
