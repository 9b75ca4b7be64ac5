"""Slips with functions: their defaults, their names, their recursion and what they return."""
import ast
from collections.abc import Iterator

from pyflakes.messages import UndefinedName

from grader.sandbox.guest.syntax import name_of
from grader.source.guest.tree import (Tree, always_leaves, assignments, changes, code,
                                      container_kind, inside, parameters, stores)
from grader.source.slip import Slip

# How a failure's message shows that None was unwelcome, whether the check ran apart or beside.
GOT_NONE = (r"actual: +None\b|assert None\b|Error: None (!=|is not)|Obtained: None|NoneType"
            r"|(?<!Assertion)Error: .*\bNone\b")


def mutable_default(tree: Tree) -> Iterator[Slip]:
    for function in tree.all(ast.FunctionDef):
        for name, default in zip(parameters(function)[::-1], function.args.defaults[::-1]):
            kept_as = [code(target) for target, value in assignments(function.body)
                       if code(value) == name and isinstance(target, ast.Attribute)]
            changed = [*changes(function.body, name),
                       *(change for each in tree.all(ast.FunctionDef) for attribute in kept_as
                         for change in changes(each.body, attribute))]
            is_memo = f"return {name}[" in code(function)  # That one is shared on purpose.
            is_replaced = any(code(target) == name for target, _ in assignments(function.body))
            if (kind := container_kind(default)) and changed and not (is_memo or is_replaced):
                yield tree.slip(default, f"The default for `{name}` is made only once, so every "
                                f"call of `{function.name}` shares one {kind}, with all that was "
                                f"added to it before. Make a new {kind} inside the function.",
                                on=changed)


def recursion_on_the_same(tree: Tree) -> Iterator[Slip]:
    for function in tree.all(ast.FunctionDef):
        names = [name for name in parameters(function) if name != "self"]
        if names and not any(stores(function.body, name) or any(changes(function.body, name))
                             for name in names):
            for call in inside(function.body, ast.Call):
                if code(call.func) in (function.name, f"self.{function.name}") \
                        and list(map(code, call.args)) == names:
                    yield tree.slip(call, f"`{function.name}` calls itself with the same "
                                    f"`{', '.join(names)}` that it was given, so it never gets "
                                    "nearer to a base case. Pass on the next or a smaller one.",
                                    "RecursionError")


def undefined_name(tree: Tree) -> Iterator[Slip]:
    for name in tree.flagged(UndefinedName):
        function = tree.around(name, ast.FunctionDef)
        own = function and [*parameters(function), *(
            each.id for each in inside(function.body, ast.Name) if isinstance(each.ctx, ast.Store))]
        known = ", ".join(f"`{each}`" for each in dict.fromkeys(own or []) if each != name.id)
        advice = f" The variables here are {known}." if known else ""
        if isinstance(call := tree.parent(name), ast.Call) and call.func is name:
            advice = " A function must be defined or imported in this file."
        yield tree.slip(name, f"Nothing here is called `{name.id}`. Check its spelling.{advice}",
                        f"NameError.*'{name.id}'", "raised")


def no_value_yet(tree: Tree) -> Iterator[Slip]:
    for function in tree.all(ast.FunctionDef):
        for name in {each.id for each in inside(function.body, ast.Name)} - {*parameters(function)}:
            if not (given := stores(function.body, name)):
                continue
            first, loop = given[0], tree.around(given[0], ast.For)
            if stores(tree.module.body, name) and not (loop and loop.target is first):
                why = ("A function that assigns to a name gets a new variable, and does not see "
                       "the one outside.")
            elif isinstance(tree.parent(first), ast.AugAssign):
                why = "Give it a first value before you change it."
            else:
                why = ("This line would give it one, but had not run. A loop over nothing runs no "
                       "rounds, and an `if` may be skipped." if not given[1:] else
                       "None of the lines that give it one, such as this, had run.")
            yield tree.slip(first, f"`{name}` was used before it had a value. {why}",
                            f"UnboundLocalError.*'{name}'", "raised", on=function.body)


def returns_nothing(tree: Tree) -> Iterator[Slip]:
    for function in tree.all(ast.FunctionDef):
        name, returns = function.name, list(inside(function.body, ast.Return))
        has_answers = any(each.value for each in returns)
        if any(inside(function.body, ast.Yield)) or not (has_answers or _is_asked(tree, function)):
            continue
        prints = [call for call in inside(function.body, ast.Call) if code(call.func) == "print"]
        if prints and not has_answers:
            yield tree.slip(prints[-1], f"`{name}` prints, but returns nothing, so its caller gets "
                            "None. `print` only shows a value. Hand it back with `return`.",
                            GOT_NONE, "gave None", on=function.body)
        for each in returns:
            if not each.value:
                yield tree.slip(each, "`return` with nothing after it gives None. Put the answer "
                                f"of `{name}` after it.", GOT_NONE, "gave None")
            elif each.value in prints:
                yield tree.slip(each, "`print` only shows a value, and gives None. Return the "
                                "value itself.", GOT_NONE, "gave None")
        text = (f"`{name}` reached its end without a `return`, and so gave None. "
                f"{_way_to_the_end(function.body[-1])}" if has_answers else
                f"`{name}` has no `return`, so it gives None. End it by returning the answer.")
        if not always_leaves(function.body):
            yield tree.slip(function, text, GOT_NONE, "gave None", on=function.body, but=returns)


def _is_asked(tree: Tree, function: ast.FunctionDef) -> bool:
    """Say whether it is there to answer: it changes no object, and no call drops its value."""
    changes_self = any(code(each.value) == "self" and (
        isinstance(each.ctx, ast.Store) or any(changes(function.body, code(each))))
        for each in inside(function.body, ast.Attribute))
    return not (changes_self or function.name == "__init__" or any(
        name_of(call.func) == function.name and isinstance(tree.parent(call), ast.Expr)
        and tree.around(call, ast.FunctionDef) not in (None, function)
        for call in tree.all(ast.Call)))


def _way_to_the_end(last: ast.stmt) -> str:
    if any(inside([last], ast.For)) or any(inside([last], ast.While)):
        return "What should it return if the loop ends, or has nothing to go through?"
    if isinstance(last, ast.If):
        return "Check that every branch returns, also when no condition is true."
    return "Return an answer on every path."


RULES = [mutable_default, recursion_on_the_same, undefined_name, no_value_yet, returns_nothing]
