"""Works out, from the source, which variables decide whether a `while` loop ends.

If those never change from one round to the next, and nothing else has a say, it never will. Where
chance, a file, the clock or an unknown function has a say, nothing is claimed.
"""
import ast
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from grader.sandbox.guest.syntax import name_of

Loop = ast.While | ast.For
EXITS = (ast.Break, ast.Continue, ast.Return, ast.Raise)
COUNTERS = ("range", "enumerate")
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp, ast.Lambda)
OUT_OF_ORDER = (ast.Try, ast.With, ast.Pow)  # A large power is one step that signals interrupt.
# What these return or change depends only on what they are given.
PURE = {*dir(str), *"""len abs min max sum ord chr int float bool str list tuple set dict range
        sorted reversed enumerate zip isinstance all any round divmod print get keys values items
        match search fullmatch group category""".split()}
MUTATORS = set("append extend insert add update pop remove discard clear setdefault sort".split())


class Deciders(NamedTuple):
    names: frozenset[str]
    is_closed: bool = True  # Whether the rest of the loop calls nothing that might change them.
    mutated: frozenset[str] = frozenset()  # By the rest. One may be a second name for a decider.


class Source:
    def __init__(self, text: bytes) -> None:
        module = ast.parse(text)
        nodes = list(ast.walk(module))
        self._functions: dict[str, list[ast.FunctionDef]] = {}
        for node in nodes:
            if isinstance(node, ast.FunctionDef):
                self._functions.setdefault(node.name, []).append(node)
        self._loops = [node for node in nodes if isinstance(node, (ast.While, ast.For))]
        self._deciders: dict[Loop, Deciders | None] = {}

    def loops_around(self, line: int, first_line: int) -> list[Loop]:
        """Return the loops that hold a line of a function, from the outermost in."""
        return [loop for loop in self._loops
                if first_line <= loop.lineno <= line <= (loop.body[-1].end_lineno or 0)]

    def deciders(self, loop: Loop) -> Deciders | None:
        if loop not in self._deciders:
            self._deciders[loop] = self._find_deciders(loop)
        return self._deciders[loop]

    def _find_deciders(self, loop: Loop) -> Deciders | None:
        if isinstance(loop, ast.For):  # Its place shows only if its variable counts the rounds.
            counts = isinstance(loop.iter, ast.Call) and name_of(loop.iter.func) in COUNTERS
            return Deciders(frozenset(_names(loop.target))) if counts else None
        inside = list(ast.walk(loop))
        if any(isinstance(node, (ast.Yield, ast.YieldFrom, ast.Await)) for node in inside):
            return None
        steps = list(_steps(loop.body, []))
        # A `while True` with no way out is meant to end in an exception, which any step may raise.
        is_open = not _names(loop.test) and not any(isinstance(node, EXITS[::2]) for node in inside)
        deciding: list[ast.AST] = [loop.test]
        names = _names(loop.test)
        while found := [(step, guards) for step, guards in steps
                        if is_open or isinstance(step, EXITS) or _changes(step) & names]:
            steps = [each for each in steps if each not in found]
            for step, guards in found:
                deciding += guards if isinstance(step, EXITS) else [step, *guards]
            names = {name for node in deciding for name in _names(node)}
        used = self._names_used_if_pure(deciding, [])
        if used is None:
            return None
        rest = [node for step, guards in steps for node in (step, *guards)]
        return Deciders(frozenset(used), self._names_used_if_pure(rest, []) is not None,
                        frozenset(name for step, _ in steps for name in _mutated(step)))

    def _names_used_if_pure(self, code: list[ast.AST], callers: list[str]) -> set[str] | None:
        names = {name for node in code for name in _names(node)}
        for node in (inner for outer in code for inner in ast.walk(outer)):
            if isinstance(node, (ast.Global, ast.Nonlocal, ast.Yield, ast.With)):
                return None
            if not isinstance(node, ast.Call) or (name := name_of(node.func)) in callers:
                continue
            if name in self._functions:
                bodies: list[ast.AST] = [step for each in self._functions[name]
                                         for step in each.body]
                inner = self._names_used_if_pure(bodies, [*callers, name])
                if inner is None or any(map(_mutated, bodies)):
                    return None
                names |= inner
            elif name not in PURE and name not in MUTATORS:
                return None
        return names


@lru_cache
def calls_on(loop: Loop, line: int) -> list[str]:
    return [name_of(node.func) for node in _expressions_on(loop, line)
            if isinstance(node, ast.Call)]


@lru_cache
def is_straight(loop: Loop, line: int) -> bool:
    """Say whether one round passes through this line's bytecode once, and in order."""
    return not (any(isinstance(node, OUT_OF_ORDER) for node in ast.walk(loop))
                or any(isinstance(node, COMPREHENSIONS) for node in _expressions_on(loop, line)))


def _expressions_on(loop: Loop, line: int) -> list[ast.expr]:
    return [node for node in ast.walk(loop) if isinstance(node, ast.expr)
            and node.lineno <= line <= (node.end_lineno or 0)]


def _steps(block: list[ast.stmt], guards: list[ast.AST]) -> Iterator[tuple[ast.AST, list[ast.AST]]]:
    """Yield each simple statement, and each test, with the tests that decide whether it runs."""
    for statement in block:
        if isinstance(statement, (ast.If, ast.While)):
            yield statement.test, guards
            yield from _steps(statement.body + statement.orelse, [*guards, statement.test])
        else:  # Any other compound statement counts as one step, all of which has a say.
            yield statement, guards
            if not isinstance(statement, EXITS):
                yield from ((node, [*guards, statement]) for node in ast.walk(statement)
                            if isinstance(node, EXITS))


def _names(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def _changes(step: ast.AST) -> set[str]:
    return _mutated(step) | {node.id for node in ast.walk(step)
                             if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load)}


def _mutated(step: ast.AST) -> set[str]:
    """Return the variables whose contents a step may change."""
    mutated = set()
    for node in ast.walk(step):
        if isinstance(node, ast.AugAssign) and isinstance(node.value, (ast.List, ast.Set)):
            mutated |= _names(node.target)
        elif isinstance(node, (ast.Attribute, ast.Subscript)) and (
                not isinstance(node.ctx, ast.Load) or getattr(node, "attr", "") in MUTATORS):
            base: ast.AST = node
            while isinstance(base, (ast.Attribute, ast.Subscript, ast.Call)):
                base = base.func if isinstance(base, ast.Call) else base.value
            mutated |= _names(base)
    return mutated
