"""How late work is, in days begun on the course's clock."""
from collections.abc import Iterable
from datetime import datetime, timedelta, timezone, tzinfo
from math import ceil
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from grader.course.settings import Deadline, Late
from grader.gradebook.records import Attempt

DAY = timedelta(days=1)


def late_rules_of(part_id: str, late: Late) -> Late:
    """Return the rules with this part's own deadline and extensions in place."""
    own = late.parts.get(part_id, Deadline())
    return replace(late, due=own.due or late.due, extensions=late.extensions | own.extensions,
                   parts={})


def extension_of(until: datetime | None, days: float, late: Late) -> datetime | None:
    return late.due and _on_clock(until or late.due, late) + days * DAY


def is_extended_in_lms(attempt: Attempt, late: Late) -> bool:
    return bool(late.due and attempt.lms_deadline
                and _on_clock(attempt.lms_deadline, late) > _on_clock(late.due, late))


def deadline_of(attempt: Attempt, late: Late,
                extensions: Iterable[datetime | None]) -> datetime | None:
    """Return the latest deadline that anyone has given the student."""
    return late.due and max(_on_clock(each, late)
                            for each in (late.due, attempt.lms_deadline, *extensions) if each)


def days_late(attempt: Attempt, late: Late, deadline: datetime) -> int:
    if not attempt.time:  # The LMS may say that work was late but not by how much.
        return int(attempt.marked_late and deadline == _on_clock(late.due or deadline, late))
    time, grace = _on_clock(attempt.time, late), timedelta(minutes=late.grace_minutes)
    if time.astimezone(timezone.utc) - deadline.astimezone(timezone.utc) <= grace:
        return 0
    # In one zone Python subtracts what the clocks show, so a day of 25 hours is one day.
    return max(1, ceil((time - deadline - grace) / DAY))


def late_penalty(days: int, points: float, late: Late) -> float:
    return round(points * min(days * late.percent_per_day, late.max_percent) / 100, 2)


def _on_clock(moment: datetime, late: Late) -> datetime:
    zone: tzinfo | None = ZoneInfo(late.time_zone) if late.time_zone else (
        late.due.tzinfo if late.due else None)
    return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)
