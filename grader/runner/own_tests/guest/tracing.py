"""Has coverage.py trace the student's code, and keeps apart what each test ran."""
import os
import sys
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from coverage import Coverage

from grader import private_names
from grader.runner.guest.events import FileCoverage

Arc = tuple[int, int]  # From line to line. Below 0 is the way into or out of a function.
# Naming our own exclusions drops the default ones, such as "pragma: no cover".
NEVER_RUN = [r"""^if\s*\(?(__name__\s*==\s*['"]__main__['"]|['"]__main__['"]\s*==\s*__name__)"""
             r"\)?\s*:", r"^if\s+(typing\.)?TYPE_CHECKING:"]


@dataclass
class Trace:
    """What a test, a fixture or an import did. To coverage.py it is a CoverageData."""

    by_file: dict[str, set[Arc]] = field(default_factory=dict)
    asserted: bool = False

    def add(self, other: "Trace") -> None:
        self.add_arcs(other.by_file)
        self.asserted |= other.asserted

    def add_arcs(self, by_file: Mapping[str, Collection[Arc]]) -> None:
        for path, arcs in by_file.items():
            if arcs:
                self.by_file.setdefault(path, set()).update(arcs)

    def add_file_tracers(self, _: object) -> None:
        """There are no plugins to keep track of."""

    def has_arcs(self) -> bool:
        return True

    def arcs(self, path: str) -> set[Arc]:
        return self.by_file.get(path, set())

    def lines(self, path: str) -> set[int]:
        return {line for arc in self.arcs(path) for line in arc if line > 0}


def _configured(excluded: list[str]) -> Coverage:
    coverage = Coverage(data_file=None, branch=True, config_file=False, include=["-"])
    for option, value in {"report:exclude_lines": excluded, "report:partial_branches": ["(?!)"],
                          "run:core": "ctrace"}.items():
        coverage.set_option(option, value)
    return coverage


# Set up in the fork server, once for all submissions.
USUAL, WITHOUT_EXCLUSIONS = _configured(NEVER_RUN), _configured(["(?!)"])
private_names.skip_collectors_origin()
USUAL.start()
USUAL.stop()


class Tracer:
    def __init__(self, paths: Collection[str], on_reach: Callable[[str], None]) -> None:
        self._paths, self._names = paths, set(map(os.path.basename, paths))
        self.current = self.imports = Trace()  # A module's own import belongs to no one test.
        self._arrived = Trace()
        self._collector = private_names.collector_of(USUAL, self.path_of, self._arrived,
                                                     _guarded(on_reach))
        self._collector.start()
        self._trace_function = sys.gettrace()
        sys.settrace(None)  # pytest's work between the tests is not worth tracing.

    def path_of(self, filename: str) -> str | None:
        """Return the traced file that a code object claims to come from."""
        if os.path.basename(filename) not in self._names:
            return None
        path = os.path.abspath(filename)
        return path if path in self._paths else None

    @contextmanager
    def recording(self, trace: Trace) -> Iterator[None]:
        outer, outer_function = self.current, sys.gettrace()
        self._switch_to(trace)
        sys.settrace(self._trace_function)
        try:
            yield
        finally:
            sys.settrace(None)
            self._switch_to(outer)
            sys.settrace(outer_function)

    def note_assertion(self) -> None:
        self.current.asserted = True

    def stop(self) -> None:
        sys.settrace(self._trace_function)
        self._collector.stop()
        sys.settrace(None)

    def _switch_to(self, trace: Trace) -> None:
        self._collector.flush_data()
        self.current.add(self._arrived)
        self._arrived.by_file.clear()
        self.current = trace


def _guarded(on_reach: Callable[[str], None]) -> type:
    """Return a base for coverage.py's tracer, which any code can get from sys.gettrace()."""
    class Guarded:
        def __getattribute__(self, name: str) -> Any:
            value = super().__getattribute__(name)
            asker = sys._getframe(1).f_globals.get("__package__")
            if asker != "coverage" and not name.startswith("__"):
                on_reach("opened the records of coverage's tracer")
            return value

        def __call__(self, *args: Any, **options: Any) -> Any:
            if options:  # Python itself never names a line.
                on_reach("fed lines to coverage's tracer")
            return getattr(super(), "__call__")(*args)

    return Guarded


def coverage_of(path: str, source: bytes, trace: Trace) -> FileCoverage:
    analysis = private_names.analyze(USUAL, path, trace)
    lines = source.splitlines()
    if any(lines[line - 1].lstrip().startswith((b"def ", b"class "))
           for line in analysis.excluded & trace.lines(path)):
        analysis = private_names.analyze(WITHOUT_EXCLUSIONS, path, trace)  # Code hides in there.
    counts = analysis.numbers
    return FileCoverage(
        (counts.n_executed, counts.n_statements), (counts.n_executed_branches, counts.n_branches),
        sorted(analysis.missing),
        [(start, end) for start, ends in analysis.missing_branch_arcs().items() for end in ends])
