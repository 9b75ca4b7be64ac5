"""Stands in for a student's module while the checks are listed, or where it is broken."""
import builtins
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from grader.link.proxies import SPECIAL, is_dunder

NOT_THE_STUDENTS = ("test", "Test", "pytest", "setup", "teardown", "setUp", "tearDown", "_")
FIXED_ANSWERS: dict[str, Any] = {
    "__bool__": True, "__len__": 0, "__int__": 0, "__index__": 0, "__float__": 0.0, "__hash__": 0,
    "__str__": "", "__repr__": "", "__format__": ""}


class Placeholder:
    """Has every attribute, and takes part in every operation. `on_use` may forbid the latter."""

    def __init__(self, on_use: Callable[[], None] = lambda: None) -> None:
        vars(self)["_on_use"] = on_use

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":  # For `import *`: whatever the check might want.
            importer = sys._getframe(1).f_globals
            source = Path(importer["__file__"]).read_text("utf-8", errors="replace")
            return [word for word in set(re.findall(r"[^\W\d]\w*", source))
                    if may_be_starred(word, importer)]
        if name in ("__path__", "__spec__"):
            return [] if name == "__path__" else None
        if is_dunder(name) and name not in ("__name__", "__doc__"):
            raise AttributeError(name)
        return "" if is_dunder(name) else Placeholder(self._on_use)

    def __setattr__(self, name: str, value: Any) -> None:
        pass

    def __call__(self, *args: Any, **options: Any) -> "Placeholder":
        self._on_use()
        return self

    def __iter__(self) -> Any:
        self._on_use()
        return iter(())

    def __mro_entries__(self, bases: Any) -> tuple[type, ...]:
        return ()


def _operation(name: str) -> Callable[..., Any]:
    def operate(self: Placeholder, *_: Any) -> Any:
        self._on_use()
        return FIXED_ANSWERS.get(name, self)
    return operate


for _name in SPECIAL - {"__iter__", "__next__"}:
    setattr(Placeholder, _name, _operation(_name))


def may_be_starred(name: str, importer: dict[str, Any]) -> bool:
    """Keep `from module import *` from replacing what the check, pytest or Python defines."""
    return not (name in importer or name in vars(builtins) or name.startswith(NOT_THE_STUDENTS))
