"""Stand-ins for the other end's classes and objects.

Each class over there gets a mirror here, with the same bases and the same special methods, so
isinstance, callable and `except` need not ask.
"""
import inspect
from collections.abc import Callable, Iterator, Mapping
from types import FunctionType, MethodType, ModuleType
from typing import TYPE_CHECKING, Any, NoReturn

from grader.sandbox.guest.remote.values import is_plain

if TYPE_CHECKING:
    from grader.sandbox.guest.remote.link import Link

ARITHMETIC = "add sub mul matmul truediv floordiv mod divmod pow lshift rshift and or xor".split()
ALWAYS = "eq ne lt le gt ge hash repr str format dir".split()
SPECIAL = {f"__{name}__" for name in (
    *ALWAYS, *(side + name for side in ("", "r", "i") for name in ARITHMETIC),
    *"""neg pos abs invert int float complex index round trunc floor ceil bool bytes fspath len iter
    next reversed contains getitem setitem delitem enter exit aenter aexit aiter anext get set
    """.split())}
# Other names with two underscores are never asked for. Some are not safe to take on trust: NumPy
# reads memory at the address in __array_interface__, and inspect opens __file__.
DESCRIPTIVE = {f"__{name}__" for name in """name qualname doc module dict slots annotations all
    members version author defaults kwdefaults wrapped init abstractmethods match_args path
    dataclass_fields dataclass_params func self code""".split()}
MIRRORED = ("__name__", "__qualname__", "__module__")
IMMUTABLE = (tuple, str, bytes, int, float, complex, frozenset)
# isinstance works with the base classes of these modules. None of them acts outside the process.
BASE_MODULES = ("abc", "collections.abc", "enum", "numbers")


def is_dunder(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def link_of(target: Any) -> "Link":
    link: Link = type.__getattribute__(target if isinstance(target, Mirror) else type(target),
                                       "__link__")
    return link


def _own_namespace(mirror: type) -> Mapping[str, Any]:
    namespace: Mapping[str, Any] = vars(type)["__dict__"].__get__(mirror)
    return namespace


def _may_join_mro(kind: type) -> bool:
    """One with slots of its own, or a base such as int, needs a layout that a proxy lacks."""
    return kind is object or kind.__module__ in BASE_MODULES and not vars(kind).get("__slots__")


def _forward(name: str) -> Callable[..., Any]:
    return lambda self, *args: link_of(self).special(self, name, *args)


def _call(self: Any, /, *args: Any, **options: Any) -> Any:
    return link_of(self).request("call", self, tuple(options), *args, *options.values())


def _set(self: Any, name: str, value: Any) -> None:
    link_of(self).request("set", self, name, value)


def _delete(self: Any, name: str) -> None:
    link_of(self).request("delete", self, name)


class Mirror(type):
    """The type of the mirrored classes."""

    def __new__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> "Mirror":
        """A class statement extends a mirror, so make the same class at the other end."""
        made = type.__new__(cls, name, bases, namespace | {"__library__": None})
        link_of(made).make_subclass(made, namespace)
        return made

    def mro(cls) -> list[type]:
        own = _own_namespace(cls).get("__library__")
        family = [cls, *(each for base in cls.__bases__ for each in base.__mro__)]
        if own and all(map(_may_join_mro, own.__mro__)):
            family += own.__mro__
        family = list(dict.fromkeys(reversed(family)))[::-1]
        # The library's classes come last, so that none of their methods runs on a proxy.
        return sorted(family, key=lambda each: (
            each is object, each.__module__ in BASE_MODULES and not isinstance(each, Mirror)))

    def __getattribute__(cls, name: str) -> Any:
        if name == "__dict__":
            return _Namespace(cls)
        if is_dunder(name) and (name not in DESCRIPTIVE or name in MIRRORED):
            return type.__getattribute__(cls, name)
        return link_of(cls).request("get", cls, name)

    @property
    def __signature__(cls) -> inspect.Signature:
        """Without this, inspect would describe the __call__ below."""
        return inspect.signature(MethodType(getattr(cls, "__init__"), cls))

    def __bool__(cls) -> bool:
        return True

    __call__, __setattr__, __delattr__ = _call, _set, _delete
    __iter__, __reversed__, __len__, __contains__, __getitem__ = map(_forward, (
        "__iter__", "__reversed__", "__len__", "__contains__", "__getitem__"))  # As of an Enum.


class _Namespace(Mapping[str, Any]):
    """The __dict__ of a mirror. isinstance looks in it for special methods, which are known."""

    def __init__(self, mirror: Mirror) -> None:
        self._mirror, self._local = mirror, _own_namespace(mirror)

    def __contains__(self, name: Any) -> bool:
        if is_dunder(name) and name not in DESCRIPTIVE:
            return name in self._local
        return name in self._names()

    def __getitem__(self, name: str) -> Any:
        if name in SPECIAL and name in self._local and name not in self._names():
            return self._local[name]
        return link_of(self._mirror).request("member", self._mirror, name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names())

    def __len__(self) -> int:
        return len(self._names())

    def _names(self) -> tuple[str, ...]:
        return tuple(link_of(self._mirror).request("members", self._mirror))


class Member:
    """A method or attribute in a mirror, where super() and an exception find it."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._owner, self._name = owner, name

    def __get__(self, target: Any, kind: type) -> Any:
        return link_of(self._owner).request("bind", self._owner, self._name, target, kind)


class Proxy:
    """The base of the mirrors whose objects stay at the other end."""

    def __getattribute__(self, name: str) -> Any:
        kind: Any = type(self)
        if name == "__class__":
            return kind.__seems__ or kind
        if not is_dunder(name) or name in DESCRIPTIVE or name in SPECIAL:
            if isinstance(self, str) and name in vars(str):
                return getattr(str.__str__(self), name)
            return link_of(self).request("get", self, name)
        return link_of(self).local_attribute(self, name)

    def __copy__(self) -> Any:
        return link_of(self).request("copy", self)

    def __deepcopy__(self, memo: Any) -> Any:
        return link_of(self).request("deepcopy", self)

    def __reduce_ex__(self, protocol: Any) -> NoReturn:
        link_of(self).cannot_cross("a pickle of an object")

    __setattr__, __delattr__ = _set, _delete


for _name in ALWAYS:
    setattr(Proxy, f"__{_name}__", _forward(f"__{_name}__"))


class MirroredError(BaseException):
    """The base of the mirrors of exceptions, whose objects are copied, as `except` needs."""

    __text__ = ""

    def __str__(self) -> str:
        return self.__text__


class ModuleProxy(Proxy):
    """The import system sets these on a module, and they mean nothing at the other end."""

    def __setattr__(self, name: str, value: Any) -> None:
        if not is_dunder(name):
            _set(self, name, value)


def method_to_call(target: Any, name: str) -> Any:
    """Return a method that will be called at once. A proxy's is fetched only with that call."""
    kind = type(target)
    if kind is not Mirror and (type(kind) is not Mirror or not issubclass(kind, Proxy)
                               or issubclass(kind, (ModuleProxy, *IMMUTABLE))):
        return getattr(target, name)
    return lambda *args, **options: link_of(target).request(
        "call method", target, name, tuple(options), *args, *options.values())


def make_mirror(link: "Link", module: str, qualname: str, bases: list[type], names: list[str],
                library: type | None) -> Mirror:
    """`library` is this end's own class of that name, if it has one."""
    is_error = any(issubclass(base, BaseException) for base in bases)
    namespace: dict[str, Any] = {name: Member() for name in names
                                 if not is_dunder(name) or name == "__init__"}
    if not is_error:
        namespace |= {name: _forward(name) for name in SPECIAL.intersection(names)}
        namespace.setdefault("__hash__", _forward("__hash__"))
    if "__call__" in names:
        namespace["__call__"] = _call
    if library is FunctionType:
        namespace["__get__"] = lambda self, target, kind=None: (
            self if target is None else MethodType(self, target))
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
