"""The similar pairs of each part. Fingerprints and pairs are worked out only for new work."""
from collections.abc import Iterator
from typing import NamedTuple

from grader.gradebook.gradebook import Gradebook
from grader.gradebook.digests import digest_of
from grader.gradebook.records import Attempt, Student, Work
from grader.gradebook.work import load_files
from grader.review.templating import text_of


class SimilarWork(NamedTuple):
    part: str
    keys: tuple[str, str]  # Of the two students.
    share: float
    lines: list[dict[str, list[int]]]  # For each of them, by file: the lines to mark.


class Pairs:
    def __init__(self, gradebook: Gradebook) -> None:
        self.gradebook = gradebook
        owned = {name for rules in gradebook.parts.values() for name in rules.own_files}
        self._others = {part_id: {*owned, *rules.used_files} - {*rules.own_files}
                        for part_id, rules in gradebook.parts.items()}
        self._starters: dict[str, bytes] = {}

    def prepare(self, student: Student) -> None:
        for part_id in self.gradebook.parts:
            if attempt := student.attempt(part_id):
                self._prints(part_id, attempt.work)

    def among(self, students: list[Student]) -> list[tuple[SimilarWork, list[Student]]]:
        return [(match, [self.gradebook.students[key] for key in match.keys])
                for part_id in self.gradebook.parts for match in self._of_part(part_id, students)]

    def _of_part(self, part_id: str, students: list[Student]) -> list[SimilarWork]:
        # A group hands in one attempt, and is not a copy of itself.
        attempts = list({(attempt.source, attempt.work.version): (student.key, attempt)
                         for student in students if (attempt := student.attempt(part_id))}.values())
        digest = digest_of(self._key(part_id, Work()), sorted(self._others[part_id]),
                           [(key, each.work.files) for key, each in attempts])
        kept = self.gradebook.cache.load("pairs", part_id, tuple[str, list[SimilarWork]])
        if kept and kept[0] == digest:
            return kept[1]
        matches = list(self._matches(part_id, attempts))
        self.gradebook.cache.save("pairs", part_id, (digest, matches))
        return matches

    def _matches(self, part_id: str, attempts: list[tuple[str, Attempt]]) -> Iterator[SimilarWork]:
        from grader.review.similarity import shared_lines, similar_pairs

        for pair in similar_pairs([self._prints(part_id, each.work) for _, each in attempts]):
            (left, one), (right, other) = attempts[pair.left], attempts[pair.right]
            lines = [{list(self._own(part_id, work))[number]: marked for number, marked
                      in shared_lines(self._prints(part_id, work), pair).items()}
                     for work in (one.work, other.work)]
            yield SimilarWork(part_id, (left, right), pair.share, lines)

    def _own(self, part_id: str, work: Work) -> dict[str, str]:
        """Leave out the files that are compared under another part."""
        return {name: digest for name, digest in work.files.items()
                if name.endswith(".py") and name not in self._others[part_id]}

    def _key(self, part_id: str, work: Work) -> str:
        return digest_of(self.gradebook.engine, self._own(part_id, work),
                         self.gradebook.parts[part_id].starter)

    def _texts(self, digests: dict[str, str]) -> list[str]:
        return [text_of(name, content)
                for name, content in load_files(self.gradebook.term, digests).items()]

    def _prints(self, part_id: str, work: Work) -> bytes:
        key = self._key(part_id, work)
        if not self.gradebook.cache.has("prints", key):
            from grader.review.similarity import fingerprints  # NumPy is slow to load.

            if part_id not in self._starters:
                starter = self.gradebook.parts[part_id].starter or Work()
                self._starters[part_id] = fingerprints(self._texts(self._own(part_id, starter)))
            self.gradebook.cache.put("prints", key, fingerprints(
                self._texts(self._own(part_id, work)), self._starters[part_id]))
        return self.gradebook.cache.get("prints", key)
