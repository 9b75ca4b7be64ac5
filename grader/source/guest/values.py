"""Slips with the built-in types and their methods."""
import ast
import builtins
from collections.abc import Iterator

from grader.source.guest.tree import Tree, assignments, code, inside, stores
from grader.source.slip import Slip

IN_PLACE = {"sort", "reverse", "append", "extend", "insert", "remove", "clear", "add", "update"}
NEW_STRING = {"lower", "upper", "strip", "lstrip", "rstrip", "replace", "split", "capitalize"}
# Names that are seldom those of data, so that leaving out the brackets is seldom meant.
ONLY_METHODS = {*(name for name in dir(str) if name.startswith("is")), *NEW_STRING,
                "copy", "sort", "reverse", "pop", "read", "readline", "readlines"}


def method_never_called(tree: Tree) -> Iterator[Slip]:
    own = {each.name for each in tree.all(ast.FunctionDef)
           if not each.decorator_list and isinstance(tree.parent(each), ast.ClassDef)}
    data = {*(each.attr for each in tree.all(ast.Attribute) if isinstance(each.ctx, ast.Store)),
            *(each.name for each in tree.all(ast.FunctionDef) if each.decorator_list),
            *(code(each.target) for each in tree.all(ast.AnnAssign))}
    called = {code(call.func) for call in tree.all(ast.Call)}
    for node in tree.all(ast.Attribute):
        if node.attr not in (own | ONLY_METHODS) - data or code(node.value) == "str":
            continue
        match tree.parent(node):
            case ast.If() | ast.While() | ast.BoolOp() | ast.UnaryOp() | ast.comprehension():
                harm, symptom = " In a condition, it always counts as true.", ""
            case ast.Expr() | ast.Compare():
                harm, symptom = "", ""
            case ast.Assign([target]) if code(target) in called:
                continue
            case ast.Assign() | ast.Return() | ast.BinOp() | ast.AugAssign() | ast.For():
                harm, symptom = "", "method"
            case _:
                continue
        yield tree.slip(node, f"`{code(node)}` names the method, but does not call it.{harm} "
                        f"Add brackets: `{code(node)}()`.", symptom)


def none_is_used(tree: Tree) -> Iterator[Slip]:
    for call, owner, method in _built_in_calls(tree, IN_PLACE):
        is_used = not isinstance(tree.parent(call), (ast.Expr, ast.Lambda, ast.ListComp))
        if is_used and not any(f".{earlier}(" in owner for earlier in IN_PLACE):
            other = {"sort": "sorted", "reverse": "reversed"}.get(method)
            yield tree.slip(call, f"`.{method}()` changes `{owner}` itself and returns None, so "
                            f"this line uses None. Call it on a line of its own, and then use "
                            f"`{owner}`{f', or else use `{other}({owner})`' if other else ''}.",
                            r"\bNone(Type)?\b")


def result_is_dropped(tree: Tree) -> Iterator[Slip]:
    for call, owner, method in _built_in_calls(tree, NEW_STRING):
        if isinstance(tree.parent(call), ast.Expr) and not call.keywords:
            yield tree.slip(call, f"`.{method}()` returns a new value and leaves `{owner}` as it "
                            "was. This line throws that value away: keep it with `=`.")
    for statement in tree.all(ast.Expr):
        if tree.around(statement, ast.Try):  # It may be there to see whether it raises.
            continue
        match statement.value:
            case ast.Compare(_, [ast.Eq()]):
                yield tree.slip(statement, "`==` only compares, so this line changes nothing. To "
                                "give a value, use one `=`.")
            case ast.BinOp(_, ast.Add() | ast.Sub() | ast.Mult()) \
                    | ast.Call(ast.Name("sorted" | "reversed")):
                yield tree.slip(statement, "This line works out a new value and throws it away. "
                                "Keep it with `=`, or `return` it.")


def _built_in_calls(tree: Tree, methods: set[str]) -> Iterator[tuple[ast.Call, str, str]]:
    """Leave out the student's own methods of these names, and a library's, such as np.sort."""
    own = {each.name for each in tree.all(ast.FunctionDef)}
    imported = {(each.asname or each.name) for each in tree.all(ast.alias)}
    for call in tree.all(ast.Call):
        if isinstance(call.func, ast.Attribute) and call.func.attr in methods - own \
                and code(call.func.value).partition(".")[0] not in imported:
            yield call, code(call.func.value), call.func.attr


def wrong_container(tree: Tree) -> Iterator[Slip]:
    for function in tree.all(ast.FunctionDef):
        for target, value in assignments(function.body):
            if not isinstance(value, (ast.Dict, ast.Tuple)):
                continue
            uses = [node for node in tree.all(ast.Attribute) if code(node.value) == code(target)]
            if uses and code(value) == "{}":
                yield tree.slip(value, "`{}` makes an empty dict. An empty set is `set()`, and an "
                                "empty list is `[]`.", "'dict' object has no attribute "
                                "'(add|discard|remove|append|union)'", "raised", on=uses)
            elif uses and isinstance(value, ast.Tuple):
                yield tree.slip(value, "Round brackets make a tuple, which cannot be changed. For "
                                "a list, use `[` and `]`.", "'tuple' object has no attribute",
                                "raised", on=uses)
    for node in tree.all(ast.Dict):
        if not node.keys and isinstance(tree.parent(node), (ast.Return, ast.Assign, ast.AnnAssign)):
            yield tree.slip(node, "`{}` makes an empty dict. An empty set is `set()`.",
                            r"set\(\)\nactual: +\{\}|\{\} [=!]= set\(\)")


def item_added_with_plus(tree: Tree) -> Iterator[Slip]:
    for node in tree.all(ast.AugAssign):
        if isinstance(node.op, ast.Add) and isinstance(node.value, (ast.Name, ast.Subscript)):
            items, item = code(node.target), code(node.value)
            yield tree.slip(node, f"`+=` joins two lists, but `{item}` is one item. To add it, "
                            f"write `{items}.append({item})`.",
                            "'(int|float)' object is not iterable", "raised")
            yield tree.slip(node, f"`+=` joins two tuples, but `{item}` is not one. A tuple of "
                            f"one item needs a comma: `({item},)`.",
                            "can only concatenate tuple", "raised")


def constant_after_or(tree: Tree) -> Iterator[Slip]:
    for node in tree.all(ast.BoolOp):
        match node:
            case ast.BoolOp(ast.Or(), [ast.Compare(left, [ast.Eq()]), *_, ast.Constant() as last]) \
                    if last.value:
                yield tree.slip(node, f"`or {code(last)}` is always true. Each side of `or` needs "
                                f"a comparison of its own: `or {code(left)} == {code(last)}`.")


def built_in_is_hidden(tree: Tree) -> Iterator[Slip]:
    for function in tree.all(ast.FunctionDef):
        for call in inside(function.body, ast.Call):
            name = code(call.func)
            if hasattr(builtins, name) and (given := stores(function.body, name)):
                yield tree.slip(given[0], f"This variable hides Python's own `{name}`, so "
                                f"`{name}(...)` no longer works here. Give it another name.",
                                f"is not callable|UnboundLocalError.*'{name}'", "raised", [call])


RULES = [method_never_called, none_is_used, result_is_dropped, wrong_container,
         item_added_with_plus, constant_after_or, built_in_is_hidden]
