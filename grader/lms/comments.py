"""Puts our feedback in an LMS's comment column, without touching what a teacher wrote there."""
import html
import re

from grader.lms.sheets import Verbatim

START, END = "Feedback from the grader:", "(End of the feedback from the grader.)"
OURS = re.compile(f"{re.escape(START)}.*{re.escape(END)}", re.DOTALL)
MAX_CHARACTERS = 4000  # A spreadsheet's cell holds 32,767, and escaping makes text longer.


def has_teachers_words(cell: str) -> bool:
    return bool(OURS.sub("", cell).strip())


def with_our_comment(existing: str, text: str) -> Verbatim:
    """Return the cell as HTML. It is ours to fill only if it is empty, or where we wrote before."""
    if len(text) > MAX_CHARACTERS:
        text = text[:MAX_CHARACTERS].rpartition("\n")[0] + "\n[and more]"
    ours = "<br>".join([START, *html.escape(text, quote=False).splitlines(), END])
    return Verbatim(OURS.sub(lambda _: ours, existing) if existing.strip() else ours)
