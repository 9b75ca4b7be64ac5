"""The costs that a report shows add up to the points that were lost."""
import random
import re

import pytest
from lab_harness import lab

from grader.score.causes import group_by_cause
from grader.course.rubric import Coverage, Official, Rubric
from grader.record import Check, Report
from grader.score.points import add_up, score_part


def scored(rule, checks):
    rubric = Rubric(title="Lab", files=[], checks=[], style="off", criteria={"official": rule})
    part = score_part("a", rubric, {"compile": [], "interface": [], "official": checks})
    return add_up(Report(score=0, max_score=0, parts=[part])).parts[0]


def check(name, passed, **fields):
    return Check(name=str(name), passed=passed, status="passed" if passed else "failed", **fields)


def test_one_of_three_checks_costs_what_the_score_lacks(tmp_path):
    course = lab(tmp_path, "def f(n): return n", """
        from lab import f
        def test_one(): assert f(1) == 1
        def test_two(): assert f(2) == 2
        def test_three(): assert f(3) == 3""")
    assert course.hand_in("def f(n): return n % 2 * n").failed() == ["test_two"]
    assert course.graded.score == 66.67 and course.graded.part()["causes"][0]["points"] == 33.33
    assert re.findall(r"costs (\S+) points", course.graded.screen) == ["33.33"]


@pytest.mark.parametrize("rule", [Official(title="Checks", points=7),
                                  Official(title="Checks", points=0.05),
                                  Coverage(title="Coverage", points=5, files=[], percent=90)])
def test_any_failures_cost_just_what_was_lost(rule):
    chance = random.Random(0)
    for _ in range(200):
        part = scored(rule, [check(number, chance.random() < 0.7, max_score=chance.randint(1, 5))
                             for number in range(chance.randint(1, 30))])
        costs = [cause.points for cause in group_by_cause(part)]
        assert round(sum(costs) + part.score, 2) == part.max_score and min(costs, default=0) >= 0


def test_a_cost_tells_nothing_of_hidden_checks_that_are_held_back():
    def costs(hidden_passes):
        checks = [check(1, True), check(2, False), check(3, hidden_passes, hidden=True)]
        part = scored(Official(title="Checks", points=100), checks)
        return [cause.points for cause in group_by_cause(part, with_hidden=False)]

    assert costs(True) == costs(False) == [33.34]
