"""Taking decisions back. Of those that name one decision, the latest holds."""
from grader.gradebook.decisions.base import Decision


class Undo(Decision, kw_only=True, tag="undo"):
    targets: list[str] = []

    def __str__(self) -> str:
        return f"undo ({self.reason})" if self.reason else "undo"


class Redo(Decision, kw_only=True, tag="redo"):
    targets: list[str]
