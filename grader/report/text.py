"""The wording that the plain-text outputs share: JUnit, GitHub and Gradescope."""
from grader.record import Check, Criterion, Part
from grader.score.causes import Cause
from grader.score.points import gates_pass

MAX_OTHERS = 8


def account(check: Check) -> str:
    """Return a check's message, place and hint."""
    lines = [check.message]
    if not check.message and check.hidden and check.status == "failed":
        lines.append("This is a hidden check, so its inputs are not shown.")
    if place := place_of(check):
        lines.append(f"Look at {place}.")
    if check.hint:
        lines.append(f"Hint: {check.hint}")
    return "\n".join(filter(None, lines))


def place_of(check: Check) -> str:
    """Return where to look, unless the message has said so."""
    place = f"{check.file}:{check.line}" if check.line else ""
    if not place or f"{place}:" in check.message and not check.function:
        return ""
    return f"{place}, in {check.functions}" if check.function else place


def cost_of(cause: Cause) -> str:
    if cause.criterion.gate:
        return "a gate, so the part scores 0 until it passes"
    checks = f" in {len(cause.checks)} checks" if cause.checks[1:] else ""
    return f"costs {cause.points:g} point{'' if cause.points == 1 else 's'}{checks}"


def others_of(cause: Cause) -> list[str]:
    """Return a line for each further check that a cause has failed."""
    failed = [check for check in cause.checks[1:] if check.status == "failed"]
    lines = [f"also:     {check.name}{hidden_mark(check)}" for check in failed[:MAX_OTHERS]]
    if rest := failed[MAX_OTHERS:]:
        lines.append(f"also:     {len(rest)} more")
    return lines


def account_of_cause(cause: Cause) -> str:
    return "\n".join([account(cause.first), f"This {'is ' if cause.criterion.gate else ''}"
                      f"{cost_of(cause)}.", *others_of(cause)])


def accounts_by_check(causes: list[Cause]) -> dict[int, str]:
    """For outputs that list every check: return each failure's text, by the id() of its check."""
    texts = {}
    for cause in causes:
        texts[id(cause.first)] = account_of_cause(cause)
        for check in cause.checks[1:]:
            lines = [f'The same cause as "{cause.first.name}": fix that first.',
                     check.message if check.status != "failed" else "",
                     check.hint and f"Hint: {check.hint}"]
            texts[id(check)] = "\n".join(filter(None, lines))
    return texts


def hidden_mark(check: Check) -> str:
    return " (hidden check)" if check.hidden else ""


def cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit]} [... the rest is cut]"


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
    if gates_pass(part):
        return points
    return f"{points}, as a gate failed. {once_mended(part)}".rstrip(". ")


def once_mended(part: Part) -> str:
    """Return what the work would earn without its failed gates, where that is known."""
    if part.score_with_gates_mended <= part.score:
        return ""
    return ("With the gates fixed, this work would earn "
            f"{part.score_with_gates_mended:g}/{part.max_score:g}.")
