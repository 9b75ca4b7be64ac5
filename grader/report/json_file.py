"""The record as JSON, field for field, with each part's failures grouped by cause."""
import msgspec

from grader.record import Report
from grader.score.causes import group_by_cause
from grader.score.points import round_points


def as_json(report: Report) -> bytes:
    fields = msgspec.to_builtins(report)
    for part, written in zip(report.parts, fields["parts"]):
        written["causes"] = [{"cause": cause.key, "points": round_points(cause.points),
                              "gate": cause.criterion.gate,
                              "checks": [check.name for check in cause.checks]}
                             for cause in group_by_cause(part)]
    return msgspec.json.format(msgspec.json.encode(fields)) + b"\n"
