"""Which decisions stand, and whose they are, after all undos, corrections and edits."""
from collections import defaultdict
from collections.abc import Callable, Iterable

from grader.gradebook.decisions import Edit, Give, Keep, Redo, Undo, Wording
from grader.gradebook.decisions.base import Decision
from grader.gradebook.decisions.comments import Comment
from grader.gradebook.decisions.ruling import Ruling

OwnerOf = Callable[[Decision], str]


class Ledger:
    def __init__(self, decisions: Iterable[Decision], owner_of: OwnerOf) -> None:
        self.decisions = _without_repeats(sorted(decisions, key=lambda each: each.order), owner_of)
        self.undone: dict[str, Undo] = {}  # By the id of what was undone.
        for each in self.decisions:
            if isinstance(each, Undo):
                self.undone |= dict.fromkeys(each.targets, each)
            elif isinstance(each, Redo):
                for target in each.targets:
                    self.undone.pop(target, None)
        standing = [each for each in self.decisions if each.id not in self.undone]
        self.wordings: dict[str, Wording] = (  # By comment.
            {each.id: each for each in standing if type(each) is Wording}
            | {each.comment: each for each in standing if isinstance(each, Edit)})
        keeps = defaultdict(list)
        for each in standing:
            if isinstance(each, Keep):
                keeps[each.given].append(each)
        # A correction replaces a row for good, even if it is undone or corrected in turn.
        corrected = {target for each in self.decisions for target in each.corrected}
        self.rulings: dict[str, Ruling] = {}  # By id, oldest first, with those that were undone.
        self._by_owner: dict[str, list[Ruling]] = defaultdict(list)
        for each in self.decisions:
            if isinstance(each, Give) and each.comment in self.wordings:
                each = Comment.of(each, self.wordings[each.comment], keeps[each.id])
            if isinstance(each, Ruling) and each.id not in corrected:
                self.rulings[each.id] = each
                self._by_owner[owner_of(each)].append(each)

    def of(self, key: str, with_undone: bool = False) -> list[Ruling]:
        """Return a student's rulings, oldest first. With no key, those that wait for a student."""
        return [each for each in self._by_owner.get(key, ())
                if with_undone or each.id not in self.undone]

    def comments_of(self, key: str) -> list[Comment]:
        return [each for each in self.of(key) if isinstance(each, Comment)]


def _without_repeats(decisions: list[Decision], owner_of: OwnerOf) -> list[Decision]:
    """Leave out a row that waited for a student who had the same row under another name."""
    seen = {(owner_of(each), row) for each in decisions if each.student for row in each.rows}
    kept = []
    for each in decisions:
        if each.rows and not each.student and (owner := owner_of(each)):
            rows = {(owner, row) for row in each.rows}
            if rows & seen:
                continue
            seen |= rows
        kept.append(each)
    return kept
