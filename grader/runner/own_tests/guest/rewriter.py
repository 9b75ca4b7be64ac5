"""Compiles a student's tests so that each assertion which could fail says when it is reached.

A failed `assert a == b` also shows both values. pytest's own rewriting tells more, but makes the
tests take half as long again.
"""
import ast
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from grader.runner.own_tests.guest.vacuous import Scope, is_false
from grader.syntax import SYMBOLS, name_of, statements_in

RECORDER, LEFT, RIGHT = "@assertions", "@left", "@right"  # No test can have a name like these.
ASSERTING = re.compile(r"assert|fail[A-Z]|(raises|warns|deprecated_call|RaisesGroup)$")
EXPECTING = re.compile(r"(?i)raises|warns|deprecated_call|logs")
ON_A_MOCK = re.compile(r"assert_\w*(call|await)")
ON_TRUTH = ("assertTrue", "assertFalse", "assert_")
ON_ONE_VALUE = ("assertIsNone", "assertIsNotNone")
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
BRANCHING = (ast.If, ast.While, ast.For, ast.AsyncFor, ast.Try, ast.Match, ast.With, ast.AsyncWith)
LEAVING = (ast.Return, ast.Continue, ast.Break)
ASSERTION, PYTEST_FAILURE = "AssertionError", "Failed"  # `except Exception` misses the second.


class Catcher(NamedTuple):
    """Lines whose errors of some kinds are caught and dropped."""

    lines: range
    kinds: set[str]

    def catches(self, line: int, kind: str) -> bool:
        return line in self.lines and (not self.kinds.isdisjoint([kind, "BaseException"])
                                       or "Exception" in self.kinds and kind != PYTEST_FAILURE)


class Rewriter:
    """Changes a module in place."""

    def __init__(self, module: ast.Module) -> None:
        self.catchers: list[Catcher] = []
        self.asserting: set[str] = set()
        self._scope = self._file_scope = Scope(module)
        self._function = ""
        self._failing: dict[str, str] = {}  # By function that only fails: what it raises.
        for node in statements_in(module):
            if isinstance(node, FUNCTIONS) and (kind := self._failure_in(node.body[-1])) \
                    and not any(isinstance(each, BRANCHING) for each in node.body):
                self._failing[node.name] = kind
        self._block(module.body)

    def _block(self, block: list[ast.stmt]) -> list[tuple[int, str]]:
        """Return the line and kind of each plain failure that nothing in the block decides on.

        `raise` or `pytest.fail()` is an assertion of the `if` or `try` that leads to it or past it.
        """
        undecided: list[tuple[int, str]] = []
        marks: dict[ast.stmt, list[tuple[int, str]]] = {}
        way_out = None
        for statement in block:
            failures = self._statement(statement)
            if isinstance(statement, BRANCHING) and self._decides(statement):
                marks[statement] = failures
                if any(isinstance(each, LEAVING) for each in statements_in(statement)):
                    way_out = statement
            elif way_out:
                marks[way_out] += failures
            else:
                undecided += failures
            if isinstance(statement, ast.Assert) and self._can_fail(statement):
                marks[statement] = [(statement.lineno, ASSERTION)]
            elif _fails_on_a_condition(statement):
                marks[statement] = [(statement.lineno, PYTEST_FAILURE)]
        for statement, failures in marks.items():
            for line, kind in failures:
                mark = ast.Expr(self._record("reached", statement, line, kind))
                block.insert(block.index(statement), ast.copy_location(mark, statement))
        return undecided

    def _statement(self, node: Any) -> list[tuple[int, str]]:
        if isinstance(node, FUNCTIONS):
            outer = self._scope, self._function
            if not self._function:
                self._scope, self._function = Scope(node, self._file_scope), node.name
            self._block(node.body)
            self._scope, self._function = outer
            return []
        kind = self._failure_in(node)
        self._note_catchers(node)
        self._wrap_calls(node)
        blocks = [getattr(node, name, []) for name in ("body", "orelse", "finalbody")]
        blocks += [each.body for name in ("handlers", "cases") for each in getattr(node, name, [])]
        failures = [failure for block in blocks if block for failure in self._block(block)]
        if isinstance(node, ast.If) and self._scope.is_fixed(node.test) or _expects_errors(node):
            return []
        return [(node.lineno, kind)] if kind else failures

    def _failure_in(self, node: ast.stmt) -> str:
        """Return what a statement raises, if it does so whenever it runs."""
        match node:
            case ast.Raise(ast.Call(error) | (ast.Name() as error)):
                return name_of(error)
            case ast.Assert(test) if is_false(test):
                return ASSERTION
            case ast.Expr(ast.Call(function, args)):
                if name_of(function) == "fail":
                    is_unittest = name_of(getattr(function, "value", function)) == "self"
                    return ASSERTION if is_unittest else PYTEST_FAILURE
                if name_of(function) == "assertTrue" and args and is_false(args[0]):
                    return ASSERTION
                return self._failing.get(name_of(function), "")
        return ""

    def _decides(self, node: ast.stmt) -> bool:
        if isinstance(node, (ast.With, ast.AsyncWith)):
            return bool(_suppressed_by(node))
        return not (isinstance(node, ast.If) and self._scope.is_fixed(node.test))

    def _can_fail(self, node: ast.Assert) -> bool:
        """Also have a comparison keep its values for the message."""
        test, can_fail = node.test, not self._scope.is_fixed(node.test)
        if isinstance(test, ast.Compare) and len(test.ops) == 1:
            left, right = test.left, test.comparators[0]
            if not can_fail and isinstance(test.ops[0], ast.Eq):
                test.left = self._with_itself(left)
            if node.msg is None:
                test.left, test.comparators = _kept(LEFT, test.left), [_kept(RIGHT, right)]
                node.msg = _call("describe", node, _name(LEFT, node), SYMBOLS[type(test.ops[0])],
                                 _name(RIGHT, node))
        return can_fail

    def _with_itself(self, value: ast.expr) -> ast.expr:
        if self._scope.is_constant(value):
            return value
        return self._record("comparing_with_itself", value, value, value.lineno)

    def _note_catchers(self, node: Any) -> None:
        kinds = _suppressed_by(node)
        for handler in getattr(node, "handlers", []):
            if not any(isinstance(each, ast.Raise) or self._failure_in(each)
                       for each in statements_in(handler) if isinstance(each, ast.stmt)):
                kinds |= _kinds_in(handler.type) if handler.type else {"BaseException"}
        if any(isinstance(each, LEAVING) for each in getattr(node, "finalbody", [])):
            kinds.add("BaseException")
        if kinds:
            lines = range(node.body[0].lineno, node.body[-1].end_lineno + 1)
            self.catchers.append(Catcher(lines, kinds))

    def _wrap_calls(self, statement: ast.stmt) -> None:
        """Only a running test can tell whose function a name such as `eq` stands for."""
        match statement:
            case ast.With(items) if not self._is_rigged(statement):
                for item in items:
                    if not isinstance(manager := item.context_expr, ast.Call):
                        item.context_expr = _call("entering", manager, manager, manager.lineno)
                values = [item.context_expr for item in items]
            case ast.Expr(value) | ast.Return(value) | ast.Assign(_, value) if value:
                values = [value]
            case _:
                return
        for call in (node for value in values for node in _outer_calls(value)):
            name = name_of(call.func)
            if _is_strict_doctest(call):
                call.func = ast.copy_location(ast.BoolOp(ast.Or(), [self._record(
                    "reached", call, call.lineno, "DocTestFailure"), call.func]), call)
            elif ASSERTING.match(name):
                if not self._has_fixed_operands(name, call):
                    call.func = self._record("calling", call, call.func, call.lineno)
                elif name == "assertEqual" and call.args:
                    call.args[0] = self._with_itself(call.args[0])
            elif not isinstance(call.func, ast.Attribute) \
                    and not isinstance(statement, ast.Assign) \
                    and (isinstance(statement, ast.With) or not self._has_fixed_operands("", call)):
                call.func = _call("calling", call, call.func, call.lineno)

    def _is_rigged(self, node: ast.With) -> bool:
        """Say whether a block that is expected to raise does so by itself."""
        last = node.body[-1]
        if kind := self._failure_in(last):
            return any(Catcher(range(1), _kinds_in(call.args[0])).catches(0, kind)
                       for call in _managers_of(node) if call.args)
        return isinstance(last, ast.Expr) and self._scope.is_constant(last.value)

    def _has_fixed_operands(self, name: str, call: ast.Call) -> bool:
        if EXPECTING.search(name) or ON_A_MOCK.match(name):
            return False
        operands = [*call.args, *(each.value for each in call.keywords if each.arg != "msg")]
        if name in ON_TRUTH:
            return all(map(self._scope.is_fixed, operands[:1]))
        operands = operands[:1 if name in ON_ONE_VALUE else 2]
        return all(map(self._scope.is_constant, operands)) \
            or len(operands) == 2 and self._scope.are_same(*operands)

    def _record(self, method: str, place: ast.AST, *args: Any) -> ast.expr:
        self.asserting.add(self._function)
        return _call(method, place, *args)


def _fails_on_a_condition(statement: ast.stmt) -> bool:
    """Recognise `is_right or pytest.fail()`."""
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.BoolOp | ast.IfExp) \
        and any(name_of(node) == "fail" for node in ast.walk(statement))


def _outer_calls(value: ast.expr) -> Iterator[ast.Call]:
    """Yield the calls whose results are not put to further use."""
    match value:
        case ast.Call(ast.Attribute(_, "enterContext" | "enter_context"), [inner]):
            yield from _outer_calls(inner)
        case ast.Call(ast.Attribute(ast.Call() as inner, "match")):
            yield inner
        case ast.Call():
            yield value
        case ast.ListComp(inner) | ast.Lambda(_, inner) | ast.Await(inner):
            yield from _outer_calls(inner)


def _is_strict_doctest(call: ast.Call) -> bool:
    """Say whether this runs doctests so that they raise. Otherwise their result is asserted."""
    return "DebugRunner" in ast.dump(call.func) if name_of(call.func) == "run" else any(
        each.arg == "raise_on_error" and not is_false(each.value) for each in call.keywords)


def _managers_of(node: ast.stmt) -> list[ast.Call]:
    return [item.context_expr for item in getattr(node, "items", [])
            if isinstance(item.context_expr, ast.Call)]


def _expects_errors(node: ast.stmt) -> bool:
    return any("raises" in name_of(call.func).lower() for call in _managers_of(node))


def _suppressed_by(node: ast.stmt) -> set[str]:
    return {kind for call in _managers_of(node) if name_of(call.func) == "suppress"
            for argument in call.args for kind in _kinds_in(argument)}


def _kinds_in(node: ast.expr) -> set[str]:
    return set(map(name_of, getattr(node, "elts", [node])))


def _call(method: str, place: ast.AST, *args: Any) -> ast.expr:
    function = ast.copy_location(ast.Attribute(_name(RECORDER, place), method, ast.Load()), place)
    operands = [each if isinstance(each, ast.expr) else ast.copy_location(ast.Constant(each), place)
                for each in args]
    return ast.copy_location(ast.Call(function, operands, []), place)


def _name(name: str, place: ast.AST) -> ast.Name:
    return ast.copy_location(ast.Name(name, ast.Load()), place)


def _kept(name: str, value: ast.expr) -> ast.expr:
    target = ast.copy_location(ast.Name(name, ast.Store()), value)
    return ast.copy_location(ast.NamedExpr(target, value), value)
