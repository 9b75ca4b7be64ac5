"""The wording that the plain-text outputs share: JUnit, GitHub and Gradescope."""
from grader.record import Check, Part


def account(check: Check) -> str:
    """Return a check's message, place and hint."""
    place = f"{check.file}:{check.line}" if check.line else ""
    lines = [check.message or "This is a hidden check, so its inputs are not shown." * (
                 check.hidden and check.status == "failed"),
             f"Look at {place}." * (place not in check.message),
             f"Hint: {check.hint}" * bool(check.hint)]
    return "\n".join(filter(None, lines))


def standing(part: Part) -> str:
    """Return a part's score, and what a failed gate has cost."""
    if not part.handed_in:
        return "not handed in"
    points = f"{part.score:g}/{part.max_score:g}"
    if all(criterion.passed for criterion in part.criteria if criterion.gate):
        return points
    return (f"{points}, as a gate failed. With the gates mended, this work would earn "
            f"{part.score_with_gates_mended:g}/{part.max_score:g}")
