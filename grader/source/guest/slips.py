"""Finds what looks like a beginner's slip. Whether one caused a failure is decided outside."""
from contextlib import suppress
from pathlib import Path

from grader.sandbox.guest.syntax import UNREADABLE
from grader.source.guest import classes, functions, loops, values
from grader.source.guest.tree import Tree
from grader.source.slip import Slip

# Where several fit a failure, the first is told. Many slips end in None, so that comes last.
RULES = [*classes.RULES, *values.RULES, *functions.RULES, *loops.RULES, functions.returns_nothing]
MAX_SLIPS = 2000


def slips_in(files: list[str]) -> list[Slip]:
    trees = []
    for file in files:
        with suppress(*UNREADABLE):
            trees.append(Tree(file, Path(file).read_bytes()))
    return [slip for rule in RULES for tree in trees for slip in rule(tree)][:MAX_SLIPS]
