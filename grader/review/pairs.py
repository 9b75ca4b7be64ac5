"""The similar pairs of each part. Fingerprints and pairs are worked out only for new work."""
from functools import partial
from typing import NamedTuple

from grader.gradebook.digests import digest_of
from grader.gradebook.gradebook import Gradebook
from grader.gradebook.records import Student, Work
from grader.gradebook.work import load_file
from grader.review.shown_text import text_of
from grader.review.similarity import Prints, fingerprints, similar_pairs

Files = dict[str, str]  # Digests, by name.


class SimilarWork(NamedTuple):
    part: str
    keys: tuple[str, str]  # Of the two students.
    share: float
    lines: list[dict[str, list[int]]]  # For each of them, by file: the lines to mark.


def prepare_pairs(gradebook: Gradebook, student: Student) -> None:
    """Do one student's share of the work, while others are still being graded."""
    for part_id in gradebook.parts:
        _prints(gradebook, _own_files(gradebook, part_id, student.work(part_id)))


def pairs_among(gradebook: Gradebook, students: list[Student]) -> list[SimilarWork]:
    pairs = []
    for part_id, rules in gradebook.parts.items():
        # A group hands in one attempt, and is not a copy of itself.
        works = dict({(attempt.source, attempt.work.version):
                      (student.key, _own_files(gradebook, part_id, attempt.work))
                      for student in students if (attempt := student.attempt(part_id))}.values())
        starter = _own_files(gradebook, part_id, rules.starter or Work())
        pairs += gradebook.cache.recall("pairs", part_id, list[SimilarWork],
                                        partial(_pairs, gradebook, part_id, works, starter),
                                        digest_of(works, starter))
    return pairs


def _pairs(gradebook: Gradebook, part_id: str, works: dict[str, Files],
           starter: Files) -> list[SimilarWork]:
    keys, prints = list(works), [_prints(gradebook, files) for files in works.values()]
    pairs = similar_pairs([each.values() for each in prints], _prints(gradebook, starter).values())
    return [SimilarWork(part_id, (keys[left], keys[right]), share, [
        {name: lines for name, file in prints[side].items() if (lines := file.lines_of(shared))}
        for side in (left, right)]) for left, right, share, shared in pairs]


def _own_files(gradebook: Gradebook, part_id: str, work: Work) -> Files:
    """Leave out the files that are compared under another part."""
    rules = gradebook.parts[part_id]
    owned = {name for each in gradebook.parts.values() for name in each.own_files}
    others = {*owned, *rules.used_files} - {*rules.own_files}
    return {name: digest for name, digest in work.files.items()
            if name.endswith(".py") and name not in others}


def _prints(gradebook: Gradebook, files: Files) -> dict[str, Prints]:
    def make(name: str) -> Prints:
        return fingerprints(text_of(name, load_file(gradebook.term, files[name])))

    return {name: gradebook.cache.recall("prints", digest, Prints, partial(make, name))
            for name, digest in files.items()}
