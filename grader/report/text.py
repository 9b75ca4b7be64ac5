"""The wording that the plain-text outputs share: JUnit, GitHub and Gradescope."""
from grader.record import Check, Criterion, Part


def account(check: Check) -> str:
    """Return a check's message, place and hint."""
    place = f"{check.file}:{check.line}" if check.line else ""
    lines = [check.message]
    if not check.message and check.hidden and check.status == "failed":
        lines.append("This is a hidden check, so its inputs are not shown.")
    if place not in check.message:
        lines.append(f"Look at {place}.")
    if check.hint:
        lines.append(f"Hint: {check.hint}")
    return "\n".join(filter(None, lines))


def points_of(criterion: Criterion) -> str:
    if criterion.gate:
        return "gate"
    if criterion.deduction:
        return f"{abs(criterion.score):g} off"
    return f"{criterion.score:g}/{criterion.max_score:g}"


def standing(part: Part) -> str:
    """Return a part's score, and what a failed gate has cost."""
    if not part.handed_in:
        return "not handed in"
    points = f"{part.score:g}/{part.max_score:g}"
    if all(criterion.passed for criterion in part.criteria if criterion.gate):
        return points
    return (f"{points}, as a gate failed. With the gates mended, this work would earn "
            f"{part.score_with_gates_mended:g}/{part.max_score:g}")
