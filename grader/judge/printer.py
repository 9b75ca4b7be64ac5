"""Writes a transcript out as a student could type it."""
import math
import re
import reprlib
import shlex
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import count, islice
from typing import Any

from grader.judge.student import StudentCode
from grader.link.ends import Handle
from grader.link.proxies import Mirror, Proxy
from grader.link.transcript import Step, handle_in
from grader.link.values import FORMS, form_name, type_named
from grader.sandbox.guest.server import OBSERVERS

MAX_ITEMS = 20
CALLS = ("call", "call method")
SIGNS = dict(zip("eq ne lt le gt ge add sub mul truediv floordiv mod pow matmul and or xor".split(),
                 "== != < <= > >= + - * / // % ** @ & | ^".split()))
SPELLINGS = {"__getitem__": "{}[{}]", "__setitem__": "{}[{}] = {}", "__delitem__": "del {}[{}]",
             "__contains__": "{1} in {0}", "__neg__": "-{}",
             **{f"__{name}__": f"{{}} {sign} {{}}" for name, sign in SIGNS.items()},
             **{f"__{name}__": f"{name}({{}})" for name in
                "len str repr hash bool abs int float iter next reversed".split()}}


class Code(str):
    """An expression, which is written without quotes."""


class Printer(reprlib.Repr):
    """Writes short values, and calls an object by the name that the check gave it."""

    def __init__(self, student: StudentCode, variables: Mapping[Handle, str],
                 whole: bool = False, as_script: bool = False) -> None:
        super().__init__()
        self._student, self._link, self._whole = student, student.link, whole
        self._variables, self._as_script = dict(variables), as_script
        self._names: dict[Handle, str] = {}
        self._imports: dict[str, set[str]] = {}  # Of each module. "" stands for itself.
        self.has_unnamed = False  # Whether it met an object that no expression stands for.
        self._items = sys.maxsize if whole else MAX_ITEMS
        self.maxlist = self.maxtuple = self.maxset = self.maxdict = self._items
        self.maxfrozenset = self.maxdeque = self._items
        self.maxstring = self.maxother = self.maxlong = sys.maxsize if whole else 200
        self.maxlevel = 100 if whole else 3

    def imports(self) -> list[str]:
        """Return the lines that make known all the names in what has been written so far."""
        lines = [f"import {module}" for module, names in self._imports.items() if "" in names]
        lines += [f"from {module} import {', '.join(sorted(names - {''}))}"
                  for module, names in self._imports.items() if names - {""}]
        if "grader.prompt" in self._imports:
            lines.append(f"observe = observers({self._student.checks.part_id!r})")
        return ["; ".join(lines)] if lines else []

    def lines(self, steps: Sequence[Step]) -> list[str]:
        """An object that is used once, and has no name, appears as the expression that made it."""
        uses = Counter(handle for step in steps for operand in step.operands
                       for handle in _handles_in(operand))
        lines: list[str] = []
        last_observer = ""
        for step in steps:
            line, handle = self._spell(step), handle_in(step.result)
            is_last, is_call = step is steps[-1], step.operation in CALLS
            if handle is None:
                self._name_items(step.result, line, uses)
            elif handle not in self._names:
                if is_call and uses[handle] > 1:
                    self._variables.setdefault(handle, self._new_variable(handle))
                is_named = handle in self._variables and not isinstance(handle, str)
                self._names[handle] = self._variables[handle] if is_named else line
                if is_named:
                    line = f"{self._variables[handle]} = {line}"
                elif not is_last and (uses[handle] or not is_call):
                    continue
            elif step.operation == "get" and not is_last:
                continue
            observer = str(handle_in(step.operands[0])) if is_call else ""
            if observer.startswith(OBSERVERS) and observer == last_observer and handle is None \
                    and lines[-1:] == [line]:
                lines.pop()  # It is one more batch of the same.
            last_observer = observer
            if lines[-1:] != [line] or is_call:
                lines.append(line)
        return lines

    def _name_items(self, result: Any, expression: str, uses: Counter[Handle]) -> None:
        """Call an object that came in a container, and is used later, by its place there."""
        if not any(isinstance(handle, int) and uses[handle] for handle in _handles_in(result)):
            return  # Each place repeats the whole expression, which is slow for a long list.
        if (handle := handle_in(result)) is not None:
            self._names.setdefault(handle, expression)
        else:
            for item, place in _places(result[0].partition(".")[2], result[2], expression):
                self._name_items(item, place, uses)

    def _new_variable(self, handle: Handle) -> str:
        kind = type(self._link.objects.get(handle)).__name__
        stem = re.findall("[A-Z]*[^A-Z]*", kind)[-2:][0].lower()
        names = (f"{stem}{number}" for number in count(1))
        return next(name for name in names if name not in self._variables.values())

    def _need(self, module: str, *names: str) -> None:
        self._imports.setdefault(module, set()).update(names or [""])

    def written(self, value: Any) -> str:
        """Write a value that is in the form in which it crossed."""
        return self.repr(self._rebuild(value))

    def repr1(self, value: Any, level: int) -> str:
        kind: Any = type(value)
        if kind is Code:
            return str(value)
        if issubclass(kind, (Proxy, Mirror)):
            return self._name(self._link.handles.get(id(value), 0))
        module, _, name = (form_name(kind) or "builtins").partition(".")
        if module in ("collections", "decimal", "fractions", "uuid"):
            self._need(module, name)
        elif module in ("datetime", "zoneinfo", "numpy"):
            self._need("numpy as np" if module == "numpy" else module)
        elif kind is float and not math.isfinite(value):
            self._need("math", "inf", "nan")
        return super().repr1(value, level)

    def repr_ndarray(self, array: Any, _: int) -> str:
        """Write an array on one line. reprlib finds this method by the name of the type."""
        values = array
        if array.dtype.kind == "f":  # By way of text, a float32 keeps only its own digits.
            values = array.astype(str).astype(float) if self._whole \
                else array.astype(float).round(4)
        dtype = "" if array.dtype.name in ("float64", "int64", "bool") else f", '{array.dtype}'"
        return f"np.array({self.repr(values.tolist())}{dtype})"

    def repr_dict(self, table: dict[Any, Any], level: int) -> str:
        """Keep the order. Sorting would compare the student's objects."""
        items = [f"{self.repr1(key, level - 1)}: {self.repr1(value, level - 1)}"
                 for key, value in islice(table.items(), self._items if level > 0 else 0)]
        return "{%s}" % ", ".join(items + ["..."] * (len(table) > len(items)))

    def repr_set(self, items: set[Any], level: int) -> str:
        texts = sorted(self.repr1(item, level - 1)
                       for item in islice(items, None if self._whole else 10 * MAX_ITEMS))
        shown = texts[:self._items] + (["..."] if len(items) > self._items else [])
        return "{%s}" % ", ".join(shown) if items else "set()"

    def _spell_file(self, name: str, content: bytes) -> str:
        """Pasting this must never replace a file of the student's, as "x" sees to."""
        is_theirs = name in self._student.files
        line = f"open({name!r}, '{'x' if is_theirs else 'w'}b').write({self.repr(content)})"
        return f"{line}  # Move your own {name} away first." if is_theirs else line

    def _spell_program(self, command: Sequence[str], typed: str) -> str:
        if not self._as_script:
            return f"$ python {shlex.join(command)}"
        self._need("subprocess")
        self._need("sys")
        arguments = ", ".join(["sys.executable", *map(repr, command)])
        keyboard = f", input={self.repr(typed)}, text=True" if typed else ""
        return f"subprocess.run([{arguments}]{keyboard})  # python {shlex.join(command)}"

    def _spell(self, step: Step) -> str:
        if step.operation == "file":
            return self._spell_file(*step.operands)
        if step.operation == "program":
            return self._spell_program(*step.operands)
        if (module := str(handle_in(step.operands[0]))).endswith(":") and step.operation == "get":
            return self._name(f"{module}{step.operands[1]}")  # A check imports it, or might.
        target, *rest = map(self.written, step.operands)
        name = str(step.operands[1]) if rest else ""
        if step.operation == "call":
            return f"{target}({self._spell_arguments(*step.operands[1:])})"
        if step.operation == "call method":
            return f"{target}.{name}({self._spell_arguments(*step.operands[2:])})"
        if step.operation in ("special", "compare"):
            if name in SPELLINGS:
                return SPELLINGS[name].format(target, *rest[1:])
            return f"{target}.{name}({', '.join(rest[1:])})"
        return {"get": f"{target}.{name}", "set": f"{target}.{name} = {''.join(rest[1:])}",
                "delete": f"del {target}.{name}"}.get(step.operation, f"{step.operation}({target})")

    def _spell_arguments(self, keywords: Any, *values: Any) -> str:
        prefixes = [f"{keyword}=" for keyword in self._rebuild(keywords)]
        prefixes = [""] * (len(values) - len(prefixes)) + prefixes
        return ", ".join(prefix + self.written(value) for prefix, value in zip(prefixes, values))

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
            if module == OBSERVERS:
                self._need("grader.prompt", "observers")
                return f"observe.{name}"
            if module in sys.stdlib_module_names and module != "builtins" or not name:
                self._need(module)
                return f"{module}.{name}".rstrip(".")
            if module != "builtins":
                self._need(module, name)
            return name
        found = self._link.objects.get(handle)
        if known := self._names.get(handle) or self._variables.get(handle):
            return known
        self.has_unnamed = True
        if isinstance(found, type) or not isinstance(found, Proxy) and hasattr(found, "__name__"):
            return str(getattr(found, "__name__"))
        return f"<{type(found).__name__} object>"


def _places(kind: str, parts: list[Any], container: str) -> Iterator[tuple[Any, str]]:
    """Yield each item of a container, as it crossed, with an expression that finds it."""
    if kind in ("defaultdict", "deque"):
        parts = parts[1:]  # The first is a setting.
    if kind in ("dict", "defaultdict", "Counter", "OrderedDict"):
        for index, (key, value) in enumerate(zip(parts, parts[len(parts) // 2:])):
            yield key, f"list({container})[{index}]"
            yield value, (f"{container}[{key!r}]" if isinstance(key, (str, int))
                          else f"list({container}.values())[{index}]")
    elif kind in ("list", "tuple", "deque"):
        yield from ((item, f"{container}[{index}]") for index, item in enumerate(parts))
    elif kind in ("set", "frozenset", "dict_keys", "dict_values", "dict_items"):
        yield from ((item, f"list({container})[{index}]") for index, item in enumerate(parts))


def _handles_in(written: Any) -> Iterator[Handle]:
    if (handle := handle_in(written)) is not None:
        yield handle
    elif isinstance(written, list) and written[0] in FORMS:
        for part in written[2]:
            yield from _handles_in(part)
