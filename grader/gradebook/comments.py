"""The comments in use. One comment has one text and one number of points, whoever has it."""
from msgspec import Struct

from grader.gradebook.gradebook import Gradebook


class Comment(Struct):
    id: str
    reason: str
    points: float
    rewording: str  # The id of the act that last changed it, if any did.
    students: list[str]  # By the names of their reports.


def comments_in(gradebook: Gradebook) -> dict[str, Comment]:
    """Return them by id, the most used first."""
    found: dict[str, Comment] = {}
    for key in gradebook.rows:
        for name, act in {act.comment: act for act in gradebook.acts_of(key)
                          if act.comment}.items():
            if name not in found:
                rewording = gradebook.rewordings.get(name)
                found[name] = Comment(name, act.reason, act.points,
                                      rewording.id if rewording else "", [])
            found[name].students.append(gradebook.students[key].file_name)
    return dict(sorted(found.items(), key=lambda item: (-len(item[1].students), item[1].reason)))
