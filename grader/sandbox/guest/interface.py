"""Loads a student's module, and finds out whether it has what the rubric's interface asks for."""
import inspect
from functools import reduce
from importlib import import_module
from typing import Any


def load(module: str) -> None:
    import_module(module)


def public_names(module: Any) -> list[str]:
    return [str(name) for name in getattr(module, "__all__", vars(module))]


def problems(module: str, calls: list[str]) -> list[tuple[str, int]]:
    """Return a problem and its line for each call, such as "Class.method(self, x)", that fails."""
    found = [_problem(import_module(module), call) for call in calls]
    return list(dict.fromkeys(problem for problem in found if problem))


def _problem(module: Any, call: str) -> tuple[str, int] | None:
    name, _, rest = call.partition("(")
    parameters = [word for word in rest.rstrip(")").split(",") if word.strip()]
    path = name.split(".")
    for end in range(1, len(path) + 1):
        if not hasattr(reduce(getattr, path[:end - 1], module), path[end - 1]):
            return f"{'.'.join(path[:end])} is missing.", 0
    target = reduce(getattr, path, module)
    if not callable(target):
        return f"{name} must be something that can be called, as {call}.", 0
    if parameters[:1] == ["self"] and not _takes_self(reduce(getattr, path[:-1], module), path[-1]):
        parameters.pop(0)
    # A parameter with a default may be given or left out.
    required = [word for word in parameters if "=" not in word]
    try:
        for given in (parameters, required):
            inspect.signature(target).bind(*given)
    except TypeError as error:
        function = getattr(target, "__init__") if isinstance(target, type) else target
        code = getattr(function, "__code__", None)
        return f"{name} cannot be called as {call}: {error}.", code.co_firstlineno if code else 0
    except ValueError:
        pass  # It is built in, and does not tell its parameters.
    return None


def _takes_self(owner: type, name: str) -> bool:
    return not isinstance(inspect.getattr_static(owner, name, None), (staticmethod, classmethod))
