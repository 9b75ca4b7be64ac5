"""What staff decide. Each kind is one class, which knows how it is parsed, applied and described.

A new kind joins `Logged`, and also `TYPED` if staff are to write it in a file or a form.
"""
from grader.gradebook.decisions.allowances import Excuse, Extend, Remove, Waive
from grader.gradebook.decisions.comments import Edit, Give, Keep, Wording
from grader.gradebook.decisions.ruling import Ruling
from grader.gradebook.decisions.scores import Bonus, Mark, Points, SetScore
from grader.gradebook.decisions.undo import Redo, Undo

__all__ = ["Bonus", "Edit", "Excuse", "Extend", "Give", "Keep", "Mark", "Points", "Redo", "Remove",
           "SetScore", "Undo", "Waive", "Wording"]
Logged = (Points | Bonus | Mark | SetScore | Waive | Excuse | Extend | Remove
          | Wording | Edit | Give | Keep | Undo | Redo)
TYPED: dict[str, type[Ruling]] = {str(kind.__struct_config__.tag): kind for kind in (
    Points, Mark, SetScore, Bonus, Waive, Excuse, Extend, Remove)}
