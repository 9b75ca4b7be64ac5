"""What a check asked of the student's code, written out as a student could type it."""
import reprlib
import shlex
import sys
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from grader.sandbox.guest.messages import Request
from grader.sandbox.guest.remote.link import Handle, Link
from grader.sandbox.guest.remote.proxies import Mirror, Proxy
from grader.sandbox.guest.remote.values import FORMS, type_named
from grader.sandbox.guest.server import OBSERVERS

KEPT_STEPS = 200
MAX_ITEMS = 20
SIGNS = dict(zip("eq ne lt le gt ge add sub mul truediv floordiv mod pow matmul and or xor".split(),
                 "== != < <= > >= + - * / // % ** @ & | ^".split()))
SPELLINGS = {"__getitem__": "{}[{}]", "__setitem__": "{}[{}] = {}", "__delitem__": "del {}[{}]",
             "__contains__": "{1} in {0}", "__neg__": "-{}",
             **{f"__{name}__": f"{{}} {sign} {{}}" for name, sign in SIGNS.items()},
             **{f"__{name}__": f"{name}({{}})" for name in
                "len str repr hash bool abs int float iter next reversed".split()}}


@dataclass
class Step:
    """The values are as they crossed, so later changes to them do not show."""

    operation: str
    operands: list[Any]
    result: Any = None


class Use(NamedTuple):
    """A name that a check used: an attribute, a function, a class or a program's file."""

    owner: str  # The class or the module that it was taken from, if that is known.
    name: str


class Transcript:
    def __init__(self) -> None:
        self.steps: deque[Step] = deque(maxlen=KEPT_STEPS)
        self.result_ids: deque[int] = deque(maxlen=KEPT_STEPS)
        self.printed = ""
        self.is_closed = False  # What a check does after its first failure is of no interest.
        self._pauses = 0
        self._used: dict[tuple[Handle | None, str], None] = {}  # The latest comes last.

    def uses(self, link: Link) -> list[Use]:
        def owner(handle: Handle | None) -> str:
            found = link.objects.get(handle or 0)
            if isinstance(found, (Proxy, Mirror)):
                return (found if isinstance(found, Mirror) else type(found)).__name__
            return handle if isinstance(handle, str) else ""

        latest_first = dict.fromkeys(Use(owner(each), name) for each, name in reversed(self._used))
        return list(reversed(latest_first))

    def add(self, request: Request) -> Step:
        step = Step(request.operation, request.operands)
        if not (self.is_closed or self._pauses):
            self.steps.append(step)
            self._note_uses(step)
        return step

    def _note_uses(self, step: Step) -> None:
        if step.operation == "call":
            for handle in map(handle_in, reversed(step.operands)):
                if isinstance(handle, str):
                    module, _, name = handle.partition(":")
                    self._use(module, name)
        elif step.operation in ("get", "special", "compare"):
            target = handle_in(step.operands[0])
            if not str(target).endswith(":"):  # To import a function is not to call it.
                self._use(target, str(step.operands[1]))

    def _use(self, owner: Handle | None, name: str) -> None:
        self._used.pop((owner, name), None)
        self._used[owner, name] = None

    def add_program(self, command: Sequence[str], typed: bytes) -> None:
        if not self.is_closed:
            self.steps.append(Step("program", [command, typed.decode(errors="replace")]))
            self._use(None, command[0])
            self.printed = ""

    def add_file(self, name: str, content: bytes) -> None:
        if not self.is_closed:
            self.steps.append(Step("file", [name, content.decode(errors="replace")]))

    def note_result(self, step: Step, written: Any, value: Any) -> None:
        step.result = written
        self.result_ids.append(id(value))

    def note_printed(self, text: str) -> None:
        if text and not self.is_closed:
            self.printed = (self.printed + text[-300:])[-300:]

    def clear(self) -> None:
        if not self.is_closed:
            self.steps.clear()
            self.printed = ""

    @contextmanager
    def paused(self) -> Iterator[None]:
        self._pauses += 1
        try:
            yield
        finally:
            self._pauses -= 1


class Code(str):
    """An expression, which is written without quotes."""


class Printer(reprlib.Repr):
    """Writes short values, and calls an object by the name that the check gave it."""

    def __init__(self, link: Link, variables: Mapping[Handle, str]) -> None:
        super().__init__()
        self._link, self._variables = link, variables
        self._names: dict[Handle, str] = {}
        self.maxlist = self.maxtuple = self.maxset = self.maxdict = MAX_ITEMS
        self.maxstring = self.maxother = 200
        self.maxlevel = 3

    def lines(self, steps: Sequence[Step]) -> list[str]:
        """An object that the check gave no name appears as the expression that made it."""
        lines: list[str] = []
        last_observer = ""
        for step in steps:
            line, handle = self._spell(step), handle_in(step.result)
            is_last = step is steps[-1]
            if handle is not None and handle not in self._names:
                is_named = handle in self._variables and not isinstance(handle, str)
                self._names[handle] = self._variables[handle] if is_named else line
                if is_named:
                    line = f"{self._variables[handle]} = {line}"
                elif not is_last:
                    continue
            elif handle is not None and step.operation == "get" and not is_last:
                continue
            observer = str(handle_in(step.operands[0])) if step.operation == "call" else ""
            if observer.startswith(OBSERVERS) and observer == last_observer and handle is None:
                lines.pop()  # It is one more batch of the same.
            last_observer = observer
            if observer.startswith(OBSERVERS) and is_last:
                line += "  # the grader's helper"
            if lines[-1:] != [line] or step.operation == "call":
                lines.append(line)
        return lines

    def written(self, value: Any) -> str:
        """Write a value that is in the form in which it crossed."""
        return self.repr(self._rebuild(value))

    def repr1(self, value: Any, level: int) -> str:
        kind = type(value)
        if kind is Code:
            return str(value)
        if issubclass(kind, (Proxy, Mirror)):
            return self._name(self._link.handles.get(id(value), 0))
        return super().repr1(value, level)

    def repr_ndarray(self, array: Any, _: int) -> str:
        """Write an array on one line. reprlib finds this method by the name of the type."""
        values = array.astype(float).round(4) if array.dtype.kind == "f" else array
        return f"np.array({self.repr(values.tolist())})"

    def repr_dict(self, table: dict[Any, Any], level: int) -> str:
        """Keep the order. Sorting would compare the student's objects."""
        items = [f"{self.repr1(key, level - 1)}: {self.repr1(value, level - 1)}"
                 for key, value in islice(table.items(), MAX_ITEMS if level > 0 else 0)]
        return "{%s}" % ", ".join(items + ["..."] * (len(table) > len(items)))

    def repr_set(self, items: set[Any], level: int) -> str:
        texts = sorted(self.repr1(item, level - 1) for item in islice(items, 10 * MAX_ITEMS))
        return "{%s}" % ", ".join(texts[:MAX_ITEMS] + ["..."] * (len(items) > MAX_ITEMS)) \
            if items else "set()"

    def _spell(self, step: Step) -> str:
        if step.operation == "file":
            return f"# {step.operands[0]} holds {self.repr(step.operands[1])}"
        if step.operation == "program":
            command, typed = step.operands
            return shlex.join(["python", *command]) + (
                f"  # with the input {self.repr(typed)}" if typed else "")
        target, *rest = map(self.written, step.operands)
        name = str(step.operands[1]) if rest else ""
        if step.operation == "call":
            names = self._rebuild(step.operands[1])
            args = rest[1:len(rest) - len(names)]
            options = map("{}={}".format, names, rest[1 + len(args):])
            return f"{target}({', '.join([*args, *options])})"
        if step.operation in ("special", "compare"):
            if name in SPELLINGS:
                return SPELLINGS[name].format(target, *rest[1:])
            return f"{target}.{name}({', '.join(rest[1:])})"
        if str(handle_in(step.operands[0])).endswith(":") and step.operation == "get":
            return name  # A check has imported this from a module, or might have.
        return {"get": f"{target}.{name}", "set": f"{target}.{name} = {''.join(rest[1:])}",
                "delete": f"del {target}.{name}"}.get(step.operation, f"{step.operation}({target})")

    def _rebuild(self, value: Any) -> Any:
        if not isinstance(value, list):
            return value
        if value[0] in FORMS:
            parts = [self._rebuild(part) for part in value[2]]
            return FORMS[value[0]].build(type_named(value[0]), parts)
        return Code("..." if value[0] == "cycle" else self._name(value[1]))

    def _name(self, handle: Handle) -> str:
        if isinstance(handle, str):
            module, _, name = handle.partition(":")
            if module in sys.stdlib_module_names and module != "builtins":
                return f"{module}.{name}".rstrip(".")
            return name or module
        found = self._link.objects.get(handle)
        if known := self._names.get(handle) or self._variables.get(handle):
            return known
        if isinstance(found, type) or not isinstance(found, Proxy) and hasattr(found, "__name__"):
            return str(getattr(found, "__name__"))
        return f"<{type(found).__name__} object>"


def handle_in(written: Any) -> Handle | None:
    """Return the handle of a value as it crossed, unless it is plain data."""
    is_object = isinstance(written, list) and written[0] in ("object", "same", "class")
    handle: Handle | None = written[1] if is_object else None
    return handle
