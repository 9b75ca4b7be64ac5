"""Makes in the sandbox the changes that a check has made to its own process."""
import os
from pkgutil import resolve_name
from typing import Any

_MISSING = object()
_originals: dict[tuple[str, str], Any] = {}
_variables: dict[str, str | None] = {}


def patch(owner: str, name: str, value: Any) -> None:
    target = resolve_name(owner)
    _originals.setdefault((owner, name), vars(target).get(name, _MISSING))
    setattr(target, name, value)


def restore(owner: str, name: str) -> None:
    target, original = resolve_name(owner), _originals.pop((owner, name))
    if original is not _MISSING:
        setattr(target, name, original)
    elif name in vars(target):
        delattr(target, name)


def set_variable(name: str, value: str | None) -> None:
    _variables.setdefault(name, os.environ.pop(name, None))
    if value is not None:
        os.environ[name] = value


def restore_variable(name: str) -> None:
    set_variable(name, _variables.get(name, os.environ.get(name)))
