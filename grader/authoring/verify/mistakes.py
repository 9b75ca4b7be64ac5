"""A part's list of students' mistakes, each an edit to the reference."""
from msgspec.structs import replace

from grader.course import Course, read_toml
from grader.course.rubric import Table
from grader.read.submission import Submission


class StaleMistakeError(Exception):
    """A mistake no longer fits the reference."""


class Mistake(Table, kw_only=True, frozen=True):
    name: str
    file: str
    old: str | list[str] = ""  # Each occurs once, when its turn comes. "" is the whole file.
    new: str | list[str]

    def planted_in(self, reference: Submission) -> Submission:
        olds, news = ([each] if isinstance(each, str) else each for each in (self.old, self.new))
        if len(olds) != len(news):
            raise StaleMistakeError("`old` and `new` differ in length")
        if self.file not in reference.files:
            raise StaleMistakeError(f"the reference has no {self.file}")
        text = reference.files[self.file].decode().replace("\r\n", "\n")
        for old, new in zip(olds, news):
            old = old or text
            if text.count(old) != 1:
                raise StaleMistakeError(f"{old!r} occurs {text.count(old)} times in {self.file}")
            text = text.replace(old, new)
        return replace(reference, files=reference.files | {self.file: text.encode()})


class MistakesFile(Table, kw_only=True, frozen=True):
    mistake: list[Mistake] = []


def read_mistakes(course: Course, part_id: str) -> list[Mistake] | None:
    """Return None for a part that has no mistakes.toml."""
    path = course.official / part_id / "mistakes.toml"
    return read_toml(path, MistakesFile).mistake if path.exists() else None
