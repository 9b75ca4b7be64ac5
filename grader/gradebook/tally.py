"""Applies penalties and the decisions of staff to what the grader made of one part."""
from datetime import datetime

from grader.gradebook.deadlines import days_late, deadline_of, late_penalty
from grader.gradebook.decisions.ruling import Stage, Tally
from grader.gradebook.decisions.scores import NO_WORK, Scored
from grader.gradebook.records import Attempt
from grader.record import Report
from grader.score.points import add_up, charge_for_submissions


def settle(tally: Tally, extension: datetime | None, was_lost: bool) -> Tally:
    """Apply the rulings and then the penalties. `report_from` adds up the score."""
    _apply_rulings(tally)
    if tally.attempt and tally.part.handed_in:
        _charge(tally, tally.attempt, extension)
    if tally.set_by:
        tally.part.penalty = tally.part.late_penalty = 0
    was_read = any(isinstance(each, Scored) and each.version not in ("", NO_WORK)
                   for each in tally.rulings)
    if (was_lost or was_read) and not (tally.handed_in or tally.set_by):
        tally.is_lost = True
        tally.notes.append("work was handed in, but this folder does not have it")
    return tally


def _apply_rulings(tally: Tally) -> None:
    latest = {ruling.slot: ruling for ruling in tally.rulings}
    for ruling in sorted(tally.rulings, key=lambda ruling: ruling.stage):
        if (later := latest[ruling.slot]) is ruling:
            ruling.apply(tally)
            if tally.set_by and ruling.stage == Stage.CRITERIA:
                ruling.give_way(tally, tally.set_by)
        elif later.terms == ruling.terms:
            tally.void(ruling, "it was given again")
        else:
            ruling.give_way(tally, later)
        if tally.part.excused and ruling.stage != Stage.EXCUSE:
            tally.void(ruling, "the part is excused")


def _charge(tally: Tally, attempt: Attempt, extension: datetime | None) -> None:
    part, late = tally.part, tally.rules.late
    if not attempt.submission:  # Only its result was kept, with the penalties in it.
        if tally.extensions:
            part.late_penalty = 0
        return
    charge_for_submissions(part, attempt.submission_number, tally.rules.submissions)
    deadline = deadline_of(attempt, late, [extension, *(end for _, end in tally.extensions)])
    for ruling, end in tally.extensions:
        if end and deadline and end < deadline and ruling.id not in tally.caveats:
            tally.void(ruling, "a later deadline holds")
    days = days_late(attempt, late, deadline) if deadline else 0
    part.late_penalty = late_penalty(days, part.max_score, late)
    if days and attempt.time:
        tally.notes.append("1 day late" if days == 1 else f"{days} days late")
    elif attempt.marked_late:
        tally.notes.append("marked late by the LMS")


def report_from(parts: list[Tally]) -> Report:
    attempts = [each for each in parts if each.attempt]
    problems = {each.result.problem for each in attempts}
    notes = [note for each in attempts if each.attempt
             for note in (*each.result.notes, *each.attempt.notes)]
    notes += [f"Staff have yet to enter your work for part {each.part.id}." if each.is_lost else
              f"Part {each.part.id} has changed since staff marked it, and awaits review."
              for each in parts if each.awaits_review and (each.is_lost or each.is_stale)]
    return add_up(Report(score=0, max_score=0, parts=[each.part for each in parts],
                         confined=all(each.result.confined for each in parts),
                         problem=min(problems) if len(problems) == 1 else "",
                         notes=list(dict.fromkeys(notes))))
