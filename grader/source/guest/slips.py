"""Finds what looks like a beginner's slip. Whether one caused a failure is decided outside."""
from contextlib import suppress
from itertools import product
from pathlib import Path

from grader.source.guest import classes, functions, loops, values
from grader.source.guest.tree import Tree
from grader.source.slip import Slip
from grader.syntax import UNREADABLE

# Where several fit a failure, the first is told.
RULES = [*classes.RULES, *values.RULES, *loops.RULES, *functions.RULES]
MAX_SLIPS = 2000


def slips_in(files: list[str]) -> list[Slip]:
    trees = []
    for file in files:
        with suppress(*UNREADABLE):
            trees.append(Tree(file, Path(file).read_bytes()))
    slips: list[Slip] = []
    for rule, tree in product(RULES, trees):
        with suppress(Exception):  # This is only advice, so no rule may stop the grading.
            slips += rule(tree)
    return slips[:MAX_SLIPS]
