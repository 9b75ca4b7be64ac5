"""Slips with classes: self, the special methods, and what all objects share."""
import ast
import re
from collections.abc import Iterator

from pyflakes.messages import UndefinedName

from grader.source.guest.tree import (Tree, assignments, changes, code, container_kind, inside,
                                      parameters, stores)
from grader.source.slip import Slip

# How a failure shows that a class lacks each of these.
SPECIAL_METHODS = {
    "init": r"{0}\(\) takes no arguments|{0} cannot be called|'{0}' object has no attribute",
    "str": r"\bstr\(|{0} object", "repr": r"\brepr\(|{0} object", "eq": "==|!=",
    "hash": "hash", "len": r"has no len\(", "lt": "'[<>]' not supported"}
INIT_TYPOS = {"int", "innit", "intit", "inti", "ini"}


def misspelt_special_method(tree: Tree) -> Iterator[Slip]:
    for owner, method in _methods(tree):
        word = method.name.strip("_").lower()
        word = "init" if word in INIT_TYPOS else word
        is_framed = word == "init" or method.name[0] == method.name[-1] == "_"
        if word in SPECIAL_METHODS and is_framed and f"__{word}__" not in _members(owner):
            yield tree.slip(method, f"Python looks for `__{word}__`, with two underscores on each "
                            f"side, so it never calls `{method.name}`.",
                            SPECIAL_METHODS[word].format(owner.name),
                            "any" if word == "init" else "ran", on=[owner])


def missing_self_parameter(tree: Tree) -> Iterator[Slip]:
    for owner, method in _methods(tree):
        if not (method.decorator_list or method.args.vararg
                or {"self", "cls"} & {*parameters(method)} or _uses_first_as_self(method)):
            name = rf"{owner.name}(\.__init__)?" if method.name == "__init__" else method.name
            yield tree.slip(method, f"`{method.name}` has no `self`. Python passes a method its "
                            "object first, so make `self` the first parameter. A static method "
                            "needs `@staticmethod` above it instead.",
                            rf"\b{name}(\(\) takes \d| cannot be called)", "any")


def value_not_kept_on_self(tree: Tree) -> Iterator[Slip]:
    on_self = {(tree.around(node, ast.ClassDef), node.attr) for node in tree.all(ast.Attribute)
               if getattr(node.value, "id", "") == "self"}
    for owner, method in _methods(tree):
        read = {name.id for name in ast.walk(method)
                if isinstance(name, ast.Name) and isinstance(name.ctx, ast.Load)}
        for target in inside(method.body, ast.Name):
            name = target.id
            if (owner, name) not in on_self or not isinstance(target.ctx, ast.Store):
                continue
            text = (f"`{name}` here is a variable of `{method.name}` alone, and is gone when that "
                    f"ends. For the object's own, write `self.{name}`.")
            if name not in _members(owner):
                yield tree.slip(target, text, f"has no attribute '\\w*{re.escape(name)}'", "any")
            elif name not in read and isinstance(tree.parent(target), (ast.Assign, ast.AugAssign)):
                yield tree.slip(target, text)


def member_without_self(tree: Tree) -> Iterator[Slip]:
    for name in tree.flagged(UndefinedName):
        owner, method = tree.around(name, ast.ClassDef), tree.around(name, ast.FunctionDef)
        if owner and method and name.id in _members(owner):
            holder = "self" if "self" in parameters(method) else owner.name
            yield tree.slip(name, f"`{name.id}` belongs to the class, and Python does not look "
                            f"there by itself. Write `{holder}.{name.id}`.",
                            f"NameError.*'{name.id}'", "raised")


def shared_through_the_class(tree: Tree) -> Iterator[Slip]:
    for owner in tree.all(ast.ClassDef):
        bodies = _bodies(owner)
        for target, value in assignments(owner.body):
            name, kind = f"self.{code(target)}", container_kind(value)
            changed = list(changes(bodies, name))
            if kind and changed and all(code(each) != name for each, _ in assignments(bodies)):
                yield tree.slip(target, f"This {kind} is made once, in the class, so every "
                                f"{owner.name} shares it. Make it in `__init__`, as `{name}`, and "
                                "each gets its own.", on=changed)


def _methods(tree: Tree) -> Iterator[tuple[ast.ClassDef, ast.FunctionDef]]:
    return ((owner, method) for owner in tree.all(ast.ClassDef) for method in owner.body
            if isinstance(method, ast.FunctionDef))


def _bodies(owner: ast.ClassDef) -> list[ast.stmt]:
    return [line for method in inside(owner.body, ast.FunctionDef) for line in method.body]


def _members(owner: ast.ClassDef) -> set[str]:
    """Return the names of its methods, and of all that it or they give a value."""
    return {*(method.name for method in inside(owner.body, ast.FunctionDef)),
            *(code(target) for target, _ in assignments(owner.body)),
            *(node.attr for node in inside(_bodies(owner), ast.Attribute)
              if stores([node], f"self.{node.attr}"))}


def _uses_first_as_self(method: ast.FunctionDef) -> bool:
    """Some call it `this` or `me`."""
    return any(isinstance(node.ctx, ast.Store) and [code(node.value)] == parameters(method)[:1]
               for node in inside(method.body, ast.Attribute))


RULES = [misspelt_special_method, missing_self_parameter, value_not_kept_on_self,
         member_without_self, shared_through_the_class]
