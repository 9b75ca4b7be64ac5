"""Puts a beginner's slip at the head of each failure that bears it out. No score depends on it."""
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import msgspec

from grader.course.rubric import Rubric
from grader.record import Check, plain
from grader.sandbox.guest.messages import Place, Ran
from grader.sandbox.guest.tracer import GAVE_NONE
from grader.sandbox.host.failure import Failure, quote_line
from grader.source.inspector import Inspector
from grader.source.slip import LABEL, Evidence, Slip


class FailedCheck(NamedTuple):
    """Of a hidden check, nothing is known but our own words, so its inputs can choose no slip."""

    check: Check
    failure: Failure | None
    ran: Sequence[Ran] = ()


def tell_slips(failed: Sequence[FailedCheck], gates: Iterable[Check], files: Mapping[str, bytes],
               rubric: Rubric, inspector: Inspector) -> None:
    """A gate is shown before the checks, so one that trips on a slip's line tells that slip too."""
    gates = [gate for gate in gates if gate.status == "failed"]
    failed = [*failed, *(FailedCheck(gate, Failure(file=gate.file or "", line=gate.line or 0))
                         for gate in gates)]
    names = {*rubric.needed, *(step.file for each in failed for step in each.ran)}
    sources = {name: files[name] for name in sorted(names - {*rubric.tests, *rubric.given})
               if name.endswith(".py") and name in files}
    if not (failed and sources):
        return
    found = inspector.ask(sources, "slips:slips_in", [list(sources)])
    slips = msgspec.convert(found or [], list[Slip])
    slips.sort(key=lambda slip: not slip.symptom)  # A symptom is the stronger evidence.
    told: list[Slip] = []
    for each in failed:
        check = each.check
        slip = next((slip for slip in slips if _bears_out(each, slip)), None)
        if any(check is gate for gate in gates):
            slip = slip or next((one for one in told if f"{one.file}:{one.line}:" in check.message),
                                None)
        if slip:
            told.append(slip)
            lines = [LABEL + slip.text, f"  {quote_line(sources, slip.file, slip.line)}"]
            check.message = "\n".join([*(plain(line, 500) for line in lines), check.message])


def _bears_out(failed: FailedCheck, slip: Slip) -> bool:
    check, failure, ran = failed
    nones = [step for step in ran if step.then == GAVE_NONE]
    places: dict[Evidence, Sequence[Place | Failure]] = {
        "ran": ran, "raised": [failure] if failure else [], "gave None": nones,
        "gave the last None": nones[-1:]}
    is_on_path = slip.path == "any" or any(place.file == slip.file and place.line in slip.lines
                                           for place in places[slip.path])
    return is_on_path and bool(re.search(slip.symptom, check.message))
