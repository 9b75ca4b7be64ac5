"""Stand-ins for the student's classes and objects.

Each class in the sandbox gets a mirror here, with the same bases and the same special methods, so
isinstance, callable and `except` need not ask.
"""
from collections.abc import Callable
from contextlib import suppress
from types import ModuleType
from typing import Any

from grader.link.caller import Asker
from grader.link.values import ERROR_FIELDS, IMMUTABLE, is_plain

ARITHMETIC = {f"__{side}{name}__" for side in ("", "r", "i") for name in
              "add sub mul matmul truediv floordiv mod divmod pow lshift rshift and or xor".split()}
ALWAYS = {f"__{name}__" for name in "eq ne lt le gt ge hash repr str format".split()}
SPECIAL = {*ALWAYS, *ARITHMETIC, *(f"__{name}__" for name in """
    neg pos abs invert int float complex index round trunc floor ceil bool bytes len iter next
    reversed contains getitem setitem delitem""".split())}
# Other names with two underscores are never asked for. Some are not safe to take on trust: NumPy
# reads memory at the address in __array_interface__, and inspect opens __file__.
DESCRIPTIVE = {"__name__", "__doc__", "__all__", "__path__"}
# isinstance works with the base classes of these modules. None of them acts outside the process.
BASE_MODULES = ("abc", "collections.abc", "enum", "numbers")


def is_dunder(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def link_of(target: Any) -> Asker:
    kind = target if isinstance(target, Mirror) else type(target)
    link: Asker = type.__getattribute__(kind, "__link__")
    return link


def _may_join_mro(kind: type) -> bool:
    """One with slots of its own, or a base such as int, needs a layout that a proxy lacks."""
    return kind is object or kind.__module__ in BASE_MODULES and not vars(kind).get("__slots__")


def _forward(name: str) -> Callable[..., Any]:
    return lambda self, *args: link_of(self).special(self, name, *args)


def _call(self: Any, /, *args: Any, **options: Any) -> Any:
    return link_of(self).request("call", self, tuple(options), *args, *options.values())


def _set(self: Any, name: str, value: Any) -> None:
    if not is_dunder(name):  # The import system sets those on a module.
        link_of(self).request("set", self, name, value)


def _delete(self: Any, name: str) -> None:
    link_of(self).request("delete", self, name)


class Mirror(type):
    """The type of the mirrored classes."""

    def __new__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> "Mirror":
        link_of(next(base for base in bases if isinstance(base, Mirror))).cannot_cross("a subclass")

    def mro(cls) -> list[type]:
        own = vars(cls).get("__library__")
        family = [cls, *(each for base in cls.__bases__ for each in base.__mro__)]
        if own and all(map(_may_join_mro, own.__mro__)):
            family += own.__mro__
        family = list(dict.fromkeys(reversed(family)))[::-1]
        # The library's classes come last, so that none of their methods runs on a proxy.
        return sorted(family, key=lambda each: (
            each is object, each.__module__ in BASE_MODULES and not isinstance(each, Mirror)))

    def __getattribute__(cls, name: str) -> Any:
        if is_dunder(name) and name != "__doc__":
            return type.__getattribute__(cls, name)
        return link_of(cls).request("get", cls, name)

    def __bool__(cls) -> bool:
        return True

    __call__, __setattr__, __delattr__ = _call, _set, _delete
    __iter__, __reversed__, __len__, __contains__, __getitem__ = map(_forward, (
        "__iter__", "__reversed__", "__len__", "__contains__", "__getitem__"))  # As of an Enum.


class Member:
    """A method or a property of an exception's class, where the exception's copy finds it."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._owner, self._name = owner, name

    def __get__(self, target: Any, kind: type) -> Any:
        return link_of(self._owner).request("bind", self._owner, self._name, target, kind)


class Proxy:
    """The base of the mirrors whose objects stay in the sandbox."""

    def __getattribute__(self, name: str) -> Any:
        kind: Any = type(self)
        if name == "__class__":
            return kind.__seems__ or kind
        if not is_dunder(name) or name in DESCRIPTIVE:
            if isinstance(self, str) and name in vars(str):
                return getattr(str.__str__(self), name)
            return link_of(self).request("get", self, name)
        return None if name == "__spec__" else object.__getattribute__(self, name)

    def __copy__(self) -> Any:
        return link_of(self).request("copy", self)

    def __deepcopy__(self, memo: Any) -> Any:
        return link_of(self).request("deepcopy", self)

    __setattr__, __delattr__ = _set, _delete


for _name in ALWAYS:
    setattr(Proxy, _name, _forward(_name))


class ModuleProxy(Proxy):
    pass


class MirroredError(BaseException):
    """The base of the mirrors of exceptions, whose objects are copied, as `except` needs."""

    __text__ = ""

    def __str__(self) -> str:
        return self.__text__


def method_to_call(target: Any, name: str) -> Any:
    """Return a method that will be called at once. A proxy's is fetched only with that call."""
    kind = type(target)
    if kind is not Mirror and (type(kind) is not Mirror or not issubclass(kind, Proxy)
                               or issubclass(kind, (ModuleProxy, *IMMUTABLE))):
        return getattr(target, name)
    return lambda *args, **options: link_of(target).request(
        "call method", target, name, tuple(options), *args, *options.values())


def make_mirror(link: Asker, module: str, qualname: str, bases: list[type], names: list[str],
                library: type | None) -> Mirror:
    """`library` is the judge's own class of that name, if it has one."""
    is_error = any(issubclass(base, BaseException) for base in bases)
    namespace: dict[str, Any]
    if is_error:
        namespace = {name: Member() for name in names if not is_dunder(name)}
    else:
        namespace = {name: _forward(name) for name in {*SPECIAL.intersection(names), "__hash__"}}
    if "__call__" in names:
        namespace["__call__"] = _call
    if library in IMMUTABLE:  # It holds a copy of the value, for all that reads one directly.
        bases, namespace = [Proxy, library], {}
    elif is_error and not any(isinstance(base, Mirror) for base in bases):
        bases = [MirroredError, *(base for base in bases if base is not BaseException)]
    elif not is_error and (library is ModuleType or not bases):
        bases = [ModuleProxy if library is ModuleType else Proxy]
    inherited = (getattr(base, "__seems__", None) for base in bases)
    seems = library or next((kind for kind in inherited if kind and is_plain(kind)), None)
    return type.__new__(Mirror, qualname.rpartition(".")[2], tuple(bases), namespace | {
        "__module__": module, "__qualname__": qualname, "__link__": link, "__library__": library,
        "__seems__": None if seems in IMMUTABLE else seems})


def copy_error(kind: type[BaseException], text: str, args: tuple[Any, ...],
               attributes: tuple[tuple[str, Any], ...], cause: Any) -> BaseException:
    """Run no constructor but a built-in one, whose arguments are known."""
    base: Any = next(each for each in kind.__mro__ if type(each) is type
                     and each.__module__ == "builtins" and issubclass(each, BaseException))
    error: BaseException = base.__new__(kind, *args)
    with suppress(TypeError):
        base.__init__(error, *args)
    error.args, error.__cause__ = args, cause
    for name, value in attributes:
        if name in ERROR_FIELDS and hasattr(base, name):
            setattr(error, name, value)
        elif not is_dunder(name):
            vars(error)[name] = value
    if isinstance(error, MirroredError):
        error.__text__ = str(text)
    return error
