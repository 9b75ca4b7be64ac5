"""Slips with functions: their defaults, their names, their recursion and what they return."""
import ast
from collections.abc import Iterator

from pyflakes.messages import UndefinedName

from grader.source.guest.tree import (Tree, assignments, changes, code, container_kind, inside,
                                      parameters, stores)
from grader.source.slip import Slip
from grader.syntax import name_of

# How a failure's message shows that None was unwelcome, whether the check ran apart or beside.
GOT_NONE = (r"actual: +None\b|assert None\b|Error: None (!=|is not)|Obtained: None|NoneType"
            r"|(?<!Assertion)Error: .*\bNone\b")
BARE_RETURN = "`return` with nothing after it gives None. Put the answer after it."


def mutable_default(tree: Tree) -> Iterator[Slip]:
    for function in tree.all(ast.FunctionDef):
        for name, default in zip(parameters(function)[::-1], function.args.defaults[::-1]):
            if not (kind := container_kind(default)):
                continue
            kept_as = [code(target) for target, value in assignments(function.body)
                       if code(value) == name and isinstance(target, ast.Attribute)]
            changed = [*changes(function.body, name),
                       *(change for each in tree.all(ast.FunctionDef) for attribute in kept_as
                         for change in changes(each.body, attribute))]
            is_memo = f"return {name}[" in code(function)  # That one is shared on purpose.
            is_replaced = any(code(target) == name for target, _ in assignments(function.body))
            if changed and not (is_memo or is_replaced):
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
                why = "Check its spelling, and give it a first value before you change it."
            else:
                why = ("This line would give it one, but had not run. A loop over nothing runs no "
                       "rounds, and an `if` may be skipped.")
            yield tree.slip(first, f"`{name}` was used before it had a value. {why}",
                            f"UnboundLocalError.*'{name}'", "raised", on=function.body)


def path_without_an_answer(tree: Tree) -> Iterator[Slip]:
    for function in filter(_has_answers, tree.all(ast.FunctionDef)):
        returns = list(inside(function.body, ast.Return))
        yield tree.slip(function, f"`{function.name}` reached its end without a `return`, and so "
                        f"gave None. {_way_to_the_end(function.body[-1])}", GOT_NONE, "gave None",
                        on=function.body, but=returns)
        for each in returns:
            if not each.value:
                yield tree.slip(each, BARE_RETURN, GOT_NONE, "gave None")
            elif code(each.value).startswith("print("):
                yield tree.slip(each, "`print` only shows a value, and gives None. Return the "
                                "value itself.", GOT_NONE, "gave None")


def no_answer_at_all(tree: Tree) -> Iterator[Slip]:
    """Many functions rightly return nothing, so the None that failed must be this one's."""
    for function in tree.all(ast.FunctionDef):
        name = function.name
        is_setter = any(isinstance(each.ctx, ast.Store)
                        for each in inside(function.body, ast.Attribute))
        if is_setter or name == "__init__" or any(inside(function.body, ast.Yield)) or any(
                each.value for each in inside(function.body, ast.Return)):
            continue
        calls = [call for call in tree.all(ast.Call) if name_of(call.func) == name]
        if any(isinstance(tree.parent(call), ast.Expr)
               and tree.around(call, ast.FunctionDef) not in (None, function) for call in calls):
            continue
        place: ast.AST = function
        text = f"`{name}` has no `return`, so it gives None. End it by returning the answer."
        for place in inside(function.body, ast.Return):
            text = BARE_RETURN
        for call in inside(function.body, ast.Call):
            if code(call.func) == "print":
                place, text = call, (f"`{name}` prints, but returns nothing, so its caller gets "
                                     "None. `print` only shows a value: hand it back with "
                                     "`return`.")
        yield tree.slip(place, text, GOT_NONE, "gave the last None", on=[*function.body, *calls])


def _has_answers(function: ast.FunctionDef) -> bool:
    return any(each.value and code(each.value) != "None"
               for each in inside(function.body, ast.Return))


def _way_to_the_end(last: ast.stmt) -> str:
    if any(inside([last], ast.For)) or any(inside([last], ast.While)):
        return "What should it return if the loop ends, or has nothing to go through?"
    if isinstance(last, ast.If):
        return "Check that every branch returns, also when no condition is true."
    return "Return an answer on every path."


RULES = [mutable_default, recursion_on_the_same, undefined_name, no_value_yet,
         path_without_an_answer, no_answer_at_all]
