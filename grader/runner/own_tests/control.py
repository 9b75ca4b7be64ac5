"""A control run: tests that are known to pass show whether the test runner itself works."""
from grader.errors import GraderError
from grader.runner.own_tests.run import OwnTests
from grader.sandbox.host.sandboxes import Sandboxes

CODE = b"def sign(n):\n    if n < 0:\n        return -1\n    return 1\n"
TESTS = b"""
import unittest
import pytest
from slm_control import sign

@pytest.fixture
def number(tmp_path):
    return 2

def test_positive(number):
    assert sign(number) == 1

class TestNegative(unittest.TestCase):
    def test_negative(self):
        self.assertEqual(sign(-2), -1)
"""
PROPERTY = b"""
from hypothesis import given, strategies

@given(strategies.booleans())
def test_property(n):
    assert sign(n) == 1
"""


def check_test_runner(doubted: OwnTests, sandboxes: Sandboxes) -> None:
    """Raise GraderError unless the runner works. It reads the student's files, but runs none."""
    covered = {name: doubted.files[name] for name in doubted.covered if name in doubted.files}
    tests = TESTS + PROPERTY if doubted.uses_hypothesis else TESTS
    run = OwnTests(covered | {"slm_control.py": CODE, "test_slm_control.py": tests},
                   ["test_slm_control.py"], ["slm_control.py", *covered],
                   sandboxes.course.policy.limits).run(sandboxes)
    if run.last_failure.is_exhaustion:  # The student's source is too much to analyse.
        return
    passed = [result for result in run.results.values()
              if result.outcome == "passed" and result.ran_code and result.asserted]
    coverage = run.coverage.get("slm_control.py")
    if len(passed) != tests.count(b"def test_") or not coverage or coverage.missing_lines:
        failures = (result.failure for result in run.results.values() if result.failure)
        raise GraderError("pytest and coverage fail even on tests that are known to pass. Install "
                          "the versions in constraints.txt. "
                          + next(failures, run.last_failure).summary())
