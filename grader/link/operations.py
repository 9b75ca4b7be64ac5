"""What the sandbox does to an object when the judge asks."""
import copy
import operator
from collections import UserList, UserString
from collections.abc import Callable, Mapping, MutableSequence, Set
from typing import Any

from grader.link.rigged import is_rigged
from grader.link.values import FORMS, SCALARS, form_name, is_plain, type_named

# The plain data that stands for an object of the standard library's container classes.
AS_PLAIN: dict[type, type] = {Mapping: dict, Set: set, MutableSequence: list, UserList: list,
                              UserString: str}


def call(function: Any, names: tuple[str, ...], *values: Any) -> Any:
    """The last of the values are the keyword arguments with these names."""
    count = len(values) - len(names)
    return function(*values[:count], **dict(zip(names, values[count:])))


def call_method(target: Any, name: str, *arguments: Any) -> Any:
    return call(getattr(target, name), *arguments)


def bind(owner: type, name: str, target: Any, kind: type) -> Any:
    """Return a member of one class in the family of `target`, as super() does."""
    member = vars(owner)[name]
    return member.__get__(target, kind) if hasattr(type(member), "__get__") else member


def special(target: Any, name: str, *args: Any) -> Any:
    """Call a method such as __add__ as Python does: it is looked up on the class alone."""
    kind = type(target)
    for owner in kind.__mro__:
        if name in vars(owner):
            return bind(owner, name, target, kind)(*args)
    if name == "__getitem__" and isinstance(target, type):
        return getattr(target, "__class_getitem__")(*args)
    raise TypeError(f"{kind.__name__!r} object has no {name}")


def plain_value(target: Any) -> Any:
    """Return the plain data that an object holds, if its class extends such a type, or None."""
    for base in type(target).__mro__:
        if base in SCALARS:  # Asked of the base, so that no method of the object has a say.
            return getattr(base, "__getnewargs__")(target)[0]
        if is_plain(base) and (name := form_name(base)):
            return FORMS[name].build(type_named(name), list(FORMS[name].split(target)))
    return next((plain(target) for kind, plain in AS_PLAIN.items() if isinstance(target, kind)),
                None)


def compare(left: Any, name: str, right: Any) -> bool:
    return bool(getattr(operator, name)(left, right))


OPERATIONS: dict[str, Callable[..., Any]] = {
    "call": call, "call method": call_method, "set": setattr, "delete": delattr, "bind": bind,
    "special": special, "plain": plain_value, "compare": compare, "is rigged": is_rigged,
    "copy": copy.copy, "deepcopy": copy.deepcopy}
