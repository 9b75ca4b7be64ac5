"""A submission, as clean files under the names that the rubrics expect."""
from collections.abc import Iterable

from msgspec import Struct

from grader.course.rubric import Rubric
from grader.read.notebook import Notebook


class Submission(Struct, kw_only=True):
    files: dict[str, bytes] = {}  # By the path under which the sandbox gets them.
    faults: dict[str, str] = {}  # By expected name: why that file is in doubt or unusable.
    origins: dict[str, str] = {}  # By that path: where in the upload a source file lay.
    notebooks: dict[str, Notebook] = {}  # By expected name, for a file that came as one.
    documents: dict[str, bytes] = {}  # Essays in other forms, which only staff read.
    as_saved: dict[str, bytes] = {}  # Texts with their BOM and line ends, which a test may need.
    near_names: dict[str, str] = {}  # By missing file: one that was handed in under a like name.
    notes: list[str] = []
    problem: str = ""  # Why nothing at all could be read.

    def has(self, name: str) -> bool:
        return name in self.files or name in self.faults

    def hands_in(self, rubric: Rubric) -> bool:
        """Say whether a part is handed in, which any one of its own files is enough for."""
        return any(map(self.has, rubric.files))

    def near_name_hints(self, names: Iterable[str]) -> list[str]:
        return [f"{self.near_names[name]} was handed in. If it is meant to be {name}, rename it."
                for name in names if name in self.near_names]
