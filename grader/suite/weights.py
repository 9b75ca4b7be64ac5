"""Settles what each check weighs: by the rubric's [weights], or else as the tests say."""
import math
from collections.abc import Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase

from grader.course.rubric import Rubric
from grader.errors import GraderError
from grader.judge.verdict import OfficialCheck


def weighed(checks: Sequence[OfficialCheck], rubric: Rubric) -> list[OfficialCheck]:
    """As in Gradescope, a test without @weight earns nothing once another has one."""
    weights = rubric.weights
    for key in weights:
        if not any(_fit(key, check) for check in checks):
            near = get_close_matches(key, [check.name for check in checks], 1)
            raise GraderError(f"[weights] in the rubric has {key!r}, which matches no test."
                              + (f" Did you mean {near[0]!r}?" if near else ""))
    has_points = any(check.details.points is not None for check in checks)

    def weight_of(check: OfficialCheck) -> float:
        if fitting := [key for key in weights if _fit(key, check)]:
            return weights[max(fitting, key=lambda key: (_fit(key, check), len(key)))]
        return check.details.points or 0 if has_points else check.details.weight

    checks = [check._replace(details=check.details._replace(weight=weight_of(check)))
              for check in checks]
    for check in checks:
        if not 0 <= check.details.weight < math.inf:
            raise GraderError(f"{check.file}::{check.name} needs a weight of 0 or more.")
    earning = {check.details.criterion for check in checks if check.details.weight}
    earning |= {name for name, rule in rubric.criteria.items() if not rule.points}
    if idle := [check for check in checks if check.details.criterion not in earning]:
        raise GraderError(f"Every check of `{idle[0].details.criterion}` weighs 0. One, such as "
                          f"{idle[0].file}::{idle[0].name}, needs a weight above 0.")
    return checks


def _fit(key: str, check: OfficialCheck) -> int:
    """Say how closely a key names a check: its case, its test, by a pattern, or its file."""
    in_file = check.node.partition("::")[2]
    cases = (check.name, in_file, in_file.replace("::", "."), check.node)
    tests = [name.partition("[")[0] for name in cases]
    return max(4 * (key in cases and "[" in key), 3 * (key in tests),
               2 * any(fnmatchcase(name, key) for name in (*cases, *tests)),
               fnmatchcase(check.file, key))
