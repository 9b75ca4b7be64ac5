"""Loads a student's module, and finds out whether it has what the rubric's interface asks for."""
import inspect
from functools import reduce
from importlib import import_module
from typing import Any

# The text, the student's line, and what that line is in the starter.
Problem = tuple[str, int, str]


def load(module: str) -> None:
    import_module(module)


def public_names(module: Any) -> list[str]:
    return [str(name) for name in getattr(module, "__all__", vars(module))]


def problems(module: str, calls: list[str]) -> list[Problem]:
    """Return a problem for each call, such as "Class.method(self, x)", that fails."""
    found = [_problem(import_module(module), call) for call in calls]
    return list(dict.fromkeys(problem for problem in found if problem))


def _problem(module: Any, call: str) -> Problem | None:
    name, _, rest = call.partition("(")
    parameters = [word for word in rest.rstrip(")").split(",") if word.strip()]
    path = name.split(".")
    for end in range(1, len(path) + 1):
        if not hasattr(reduce(getattr, path[:end - 1], module), path[end - 1]):
            return f"{'.'.join(path[:end])} is missing.", 0, ""
    target = reduce(getattr, path, module)
    if not callable(target):
        return f"{name} must be something that can be called, as {call}.", 0, ""
    if parameters[:1] == ["self"] and not _takes_self(reduce(getattr, path[:-1], module), path[-1]):
        parameters.pop(0)
    # A parameter with a default may be given or left out.
    required = [word for word in parameters if "=" not in word]
    try:
        for given in (parameters, required):
            inspect.signature(target).bind(*given)
    except TypeError:
        return _mismatch(module, call, target)
    except ValueError:
        pass  # It is built in, and does not tell its parameters.
    return None


def _mismatch(module: Any, call: str, target: Any) -> Problem:
    """In a kit the starter has been edited, so its line is made from the call."""
    name, _, rest = call.partition("(")
    owner, _, own_name = name.rpartition(".")
    line = f"def {own_name}({rest}:"
    if isinstance(target, type):
        target = getattr(target, "__init__")
        line = f"def __init__(self, {rest}:".replace(", )", ")")
        if target is object.__init__:
            return f"{name} cannot be called as {call}: it has no __init__ method.", 0, line
    elif owner and not rest.startswith("self"):
        line += "  # It is called on the class, with no self."
    code = getattr(inspect.unwrap(target), "__code__", None)
    number = code.co_firstlineno if code and code.co_filename == module.__file__ else 0
    return f"{name} cannot be called as {call}: its parameters differ.", number, line


def _takes_self(owner: type, name: str) -> bool:
    return not isinstance(inspect.getattr_static(owner, name, None), (staticmethod, classmethod))
