"""How late work is, in days begun on the course's clock."""
from datetime import datetime, timedelta, timezone, tzinfo
from math import ceil
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from grader.course.settings import Deadline, Late
from grader.gradebook.acts import Act
from grader.gradebook.records import Attempt

DAY = timedelta(days=1)


def late_rules_of(part_id: str, late: Late) -> Late:
    """Return the rules with this part's own deadline and extensions in place."""
    own = late.parts.get(part_id, Deadline())
    return replace(late, due=own.due or late.due, extensions=late.extensions | own.extensions,
                   parts={})


def extension_of(act: Act, late: Late) -> datetime | None:
    if act.until:
        return datetime.fromisoformat(act.until)
    return late.due and _on_clock(late.due, late) + act.days * DAY


def is_extended_in_lms(attempt: Attempt, late: Late) -> bool:
    return bool(late.due and attempt.lms_deadline
                and _on_clock(attempt.lms_deadline, late) > _on_clock(late.due, late))


def days_late(attempt: Attempt, late: Late, extension: datetime | None) -> int:
    if not late.due:
        return 0
    due = _on_clock(late.due, late)
    extended = max(_on_clock(each, late) for each in (due, extension, attempt.lms_deadline) if each)
    if not attempt.time:  # The LMS may say that work was late but not by how much.
        return int(attempt.marked_late and extended == due)
    time, grace = _on_clock(attempt.time, late), timedelta(minutes=late.grace_minutes)
    if time.astimezone(timezone.utc) - extended.astimezone(timezone.utc) <= grace:
        return 0
    # In one zone Python subtracts what the clocks show, so a day of 25 hours is one day.
    return max(1, ceil((time - extended - grace) / DAY))


def late_penalty(days: int, points: float, late: Late) -> float:
    return round(points * min(days * late.percent_per_day, late.max_percent) / 100, 2)


def _on_clock(moment: datetime, late: Late) -> datetime:
    zone: tzinfo | None = ZoneInfo(late.time_zone) if late.time_zone else (
        late.due.tzinfo if late.due else None)
    return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)
