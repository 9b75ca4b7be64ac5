"""What a call from a report may need at a Python prompt."""
import runpy
from types import SimpleNamespace

from grader.course import find_course


def observers(part_id: str) -> SimpleNamespace:
    """Return the functions that a part's checks run beside the student's code."""
    return SimpleNamespace(**runpy.run_path(str(find_course().official / part_id / "observers.py")))
