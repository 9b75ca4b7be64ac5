"""The comments in use. One comment has one text and one number of points, whoever has it."""
from collections import defaultdict

from msgspec import Struct

from grader.gradebook.decisions import Edit
from grader.gradebook.gradebook import Gradebook


class UsedComment(Struct):
    id: str
    reason: str
    points: float
    edit: str  # The id of the edit that gave it this wording, if one did.
    students: list[str]  # By the names of their reports.


def comments_in(gradebook: Gradebook) -> dict[str, UsedComment]:
    """Return them by id, the most used first."""
    holders = defaultdict(list)
    for key in gradebook.rows:
        for name in {each.comment for each in gradebook.ledger.comments_of(key)}:
            holders[name].append(gradebook.students[key].file_name)
    used = [UsedComment(name, wording.reason, wording.points,
                        wording.id if isinstance(wording, Edit) else "", holders[name])
            for name, wording in gradebook.ledger.wordings.items() if name in holders]
    return {each.id: each
            for each in sorted(used, key=lambda each: (-len(each.students), each.reason))}
