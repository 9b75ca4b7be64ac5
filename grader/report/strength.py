"""The planted bugs in a terminal: how many were noticed, then each of the others by line."""
from collections.abc import Iterator

from rich.text import Text

from grader.record import Strength

ADVICE = ("Your tests still pass with each change above. Add an assert that would fail. (Now and "
          "then a change does no harm, and no test can notice it.)")


def strength_lines(results: list[Strength]) -> Iterator[Text]:
    if results:
        yield Text("\n  Planted bugs", "bold")
    for result in results:
        tried = result.noticed + len(result.unnoticed)
        untried = f" Time ran out for {result.untried} more." if result.untried else ""
        summary = f"{result.file}: your tests noticed {result.noticed} of {tried}.{untried}"
        yield Text(f"  {result.problem or summary}",
                   "yellow" if result.unnoticed or not tried else "green")
        for bug in result.unnoticed:
            place = f"    {result.file}:{bug.line}  "
            yield Text.assemble(place, ("yours:   ", "dim"), bug.was, "\n", " " * len(place),
                                ("changed: ", "dim"), (bug.now, "yellow"))
    if any(result.unnoticed for result in results):
        yield Text(f"  Hint: {ADVICE}", "cyan")
