"""Takes an exception apart, and makes one like it at the other end."""
from contextlib import suppress
from typing import Any

from grader.sandbox.guest.remote.proxies import MirroredError, is_dunder

FIELDS = ("filename", "filename2", "name")  # Built-in exceptions keep these outside args and vars.


def split_error(error: BaseException) -> list[Any]:
    text = ""
    with suppress(Exception):  # It may be the student's own class, with a broken __str__.
        text = str.__str__(str(error))
    fields = {name: value for name in FIELDS
              if isinstance(error, (OSError, ImportError, NameError, AttributeError))
              and isinstance(value := getattr(error, name, None), str)}
    return [text, tuple(error.args), tuple((fields | vars(error)).items()), error.__cause__]


def build_error(kind: type[BaseException], text: str, args: tuple[Any, ...],
                attributes: tuple[tuple[str, Any], ...], cause: Any) -> BaseException:
    """Run no constructor but a built-in one, whose arguments are known."""
    base: Any = next(each for each in kind.__mro__ if type(each) is type
                     and each.__module__ == "builtins" and issubclass(each, BaseException))
    error: BaseException = base.__new__(kind, *args)
    with suppress(TypeError):
        base.__init__(error, *args)
    error.args, error.__cause__ = args, cause
    for name, value in attributes:
        if name in FIELDS and hasattr(base, name):
            setattr(error, name, value)
        elif not is_dunder(name):
            vars(error)[name] = value
    if isinstance(error, MirroredError):
        error.__text__ = str(text)
    return error
