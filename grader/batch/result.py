"""A student's result, which may be put together from parts that were handed in separately."""
from collections import ChainMap
from typing import NamedTuple

import msgspec

from grader.batch.cache_key import digest_of
from grader.batch.worker import Fault
from grader.gradebook.store import Store
from grader.lms.student import Attempt, Student
from grader.record import Part, Report


class Result(NamedTuple):
    student: Student
    digest: str
    report: bytes | Fault
    submission_numbers: dict[str, int]
    attempts: dict[str, Attempt]  # By part: the one that counts.


def joined(pieces: list[Result], part_ids: list[str], store: Store) -> Result:
    """Make one result of those of a student's attempts. Each piece gives its own parts."""
    if len(pieces) == 1:
        return pieces[0]
    student = pieces[0].student
    pieces.sort(key=lambda piece: -max(map(student.attempts.index, piece.attempts.values())))
    parts: dict[str, Part] = {}
    files: dict[str, str] = {}
    notes = []
    for piece in pieces:
        if isinstance(piece.report, Fault):
            return piece
        report = msgspec.json.decode(piece.report, type=Report)
        parts |= {part.id: part for part in report.parts if part.id in piece.attempts}
        notes += report.notes + [f"Part {part} is from an earlier attempt, the last that held it."
                                 for part in piece.attempts if piece is not pieces[0]]
        for name, text in msgspec.json.decode(store.get("files", piece.digest)).items():
            files.setdefault(name, text)
    report.parts, report.notes = [parts[part] for part in part_ids], notes
    digest, whole = digest_of([piece.digest for piece in pieces]), msgspec.json.encode(report)
    store.put("report", digest, whole)
    store.put("files", digest, msgspec.json.encode(files))
    store.put("prints", digest, store.get("prints", pieces[0].digest))
    return Result(student, digest, whole,
                  dict(ChainMap(*(piece.submission_numbers for piece in pieces))),
                  dict(ChainMap(*(piece.attempts for piece in pieces))))
