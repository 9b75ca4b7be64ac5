"""Takes the luck out of a student's hypothesis tests, in the sandbox and in a kit's own pytest."""
import sys
from typing import Any

from grader import private_names


def _repeatable() -> dict[str, Any]:
    from hypothesis import HealthCheck

    return {"derandomize": True, "deadline": None, "database": None,
            "suppress_health_check": list(HealthCheck)}


def load_profile() -> None:
    from hypothesis import Phase, settings

    phases = [Phase.explicit, Phase.generate, Phase.shrink]
    settings.register_profile("grader", phases=phases, report_multiple_bugs=False, **_repeatable())
    settings.load_profile("grader")


def override_own(test: Any) -> None:
    """Overrule a test's own @settings, too, where they would make its result a matter of luck."""
    hypothesis = sys.modules.get("hypothesis")
    if hypothesis and hypothesis.is_hypothesis_test(test):
        private_names.override_hypothesis_settings(getattr(test, "__func__", test), _repeatable())
