"""Slips with loops and indexes."""
import ast
import re
from collections.abc import Iterator

from grader.source.guest.tree import (SHRINKERS, Tree, assignments, changes, code, container_kind,
                                      inside, stores)
from grader.source.slip import Slip


def return_in_the_first_round(tree: Tree) -> Iterator[Slip]:
    loops: list[ast.For | ast.While] = [*tree.all(ast.For), *tree.all(ast.While)]
    for loop in loops:
        returns = list(inside(loop.body, ast.Return))
        takes_the_first = isinstance(loop, ast.For) \
            and code(loop.body[0]) == f"return {code(loop.target)}"
        if _always_returns(loop.body) and not (
                takes_the_first or any(inside(loop.body, ast.Continue))):
            yield tree.slip(returns[-1], "Every way through this loop meets a `return`, so it ends "
                            "in its first round and never sees the other items. A `return` that "
                            "must wait for all of them belongs after the loop.", on=returns)


def _always_returns(block: list[ast.stmt]) -> bool:
    return any(isinstance(each, ast.Return) or isinstance(each, ast.If)
               and _always_returns(each.body) and _always_returns(each.orelse) for each in block)


def removal_while_looping(tree: Tree) -> Iterator[Slip]:
    for loop in tree.all(ast.For):
        items = re.sub(r"^enumerate\((.*)\)$", r"\1", code(loop.iter))
        if by_index := re.fullmatch(r"range\((?:[^,]+, )?len\(([\w.]+)\)[^,]*\)", items):
            items = by_index[1]
        for change in changes(loop.body, items):
            match change:
                case ast.Call(ast.Attribute(owner, method)) if method in SHRINKERS:
                    pass
                case ast.Subscript(owner, _, ast.Del()):
                    pass
                case _:
                    continue
            # An inner `while` catches up on what is skipped.
            is_repeated = tree.around(change, ast.While) in list(inside(loop.body, ast.While))
            if code(owner) == items and not (is_repeated or _leaves_at_once(tree, change)):
                yield tree.slip(change, f"This removes from `{items}` while the loop is going "
                                "through it, so the loop loses its place. Loop over a copy, or "
                                "collect what you want to keep.", "IndexError" if by_index else "")


def _leaves_at_once(tree: Tree, node: ast.AST) -> bool:
    statement = tree.around(node, ast.stmt)
    assert statement
    return any(isinstance(block[-1], (ast.Break, ast.Return))
               for _, block in ast.iter_fields(tree.parent(statement))
               if isinstance(block, list) and statement in block)


def total_reset_each_round(tree: Tree) -> Iterator[Slip]:
    for loop in tree.all(ast.For):
        scope = tree.around(loop, ast.FunctionDef) or tree.module
        each_round = [each for each in loop.body if isinstance(each, ast.Assign)]
        for target, value in assignments(each_round):
            name = code(target)
            grown = list(changes(loop.body, name))
            is_empty = code(value) in ("0", "''", "()") or container_kind(value)
            reads = [each for each in inside(scope.body, ast.Name) if each.id == name
                     and isinstance(each.ctx, ast.Load) and not any(
                         each is part for change in grown for part in ast.walk(change))]
            if is_empty and grown and reads and reads[0].lineno > (loop.end_lineno or 0):
                yield tree.slip(target, f"`{name}` starts again in every round, so it keeps only "
                                "what the last round added. Move this line above the loop.")


def condition_never_changes(tree: Tree) -> Iterator[Slip]:
    for loop in tree.all(ast.While):
        names = list(dict.fromkeys(
            each.id for each in inside([loop.test], ast.Name) if each.id != "len"))
        is_plain = all(code(call.func) in ("len", "print") or not any(
            each.id in names for each in inside([call.func], ast.Name))
            for call in inside([loop], ast.Call))
        if names and is_plain and not any(
                stores([loop], name) or any(changes(loop.body, name)) for name in names) \
                and not any(inside([loop.test], ast.Attribute)):
            yield tree.slip(loop, f"Nothing in this loop changes `{'` or `'.join(names)}`, so its "
                            "condition stays true for ever. Check the indentation of the line "
                            "that should.", "ran too long|too much memory", "raised")


def index_past_the_end(tree: Tree) -> Iterator[Slip]:
    """An IndexError names only a line, so each rule must be all that could fail on that line."""
    by_line: dict[int, list[ast.Subscript]] = {}
    for node in tree.all(ast.Subscript):
        if not isinstance(node.slice, ast.Slice):
            by_line.setdefault(node.lineno, []).append(node)
    for nodes in by_line.values():
        first, items = nodes[0], code(nodes[0].value)
        if any(code(node.value) != items for node in nodes):
            continue
        if all(code(node.slice) in ("0", "-1", f"len({items}) - 1") for node in nodes):
            yield tree.slip(first, f"`{items}` is empty here, so there is no `{code(first)}`. "
                            f"Deal with that case first, as with `if len({items}) == 0:`.",
                            "IndexError", "raised")
        elif (loop := tree.around(first, ast.For) or tree.around(first, ast.While)) and (
                past := next((node for node in nodes if _overshoots(loop, node)), None)):
            yield tree.slip(past, f"In the loop's last round, `{code(past)}` is past the end. The "
                            f"last index is `len({items}) - 1`.", "IndexError", "raised")


def _overshoots(loop: ast.For | ast.While, node: ast.Subscript) -> bool:
    size, index = f"len({code(node.value)})", code(node.slice)
    counter = index.removesuffix(" + 1")
    if isinstance(loop, ast.While):
        return code(loop.test) == f"{counter} {'<=' if index == counter else '<'} {size}"
    end = f"{size} + 1" if index == counter else size
    return code(loop.target) == counter and code(loop.iter).endswith((f"({end})", f", {end})"))


def loop_over_a_number(tree: Tree) -> Iterator[Slip]:
    for loop in tree.all(ast.For):
        if isinstance(loop.iter, ast.Name) or code(loop.iter).startswith("len("):
            yield tree.slip(loop.iter, f"`{code(loop.iter)}` is a number, and `for` needs items. "
                            f"To count up to it, write `range({code(loop.iter)})`.",
                            "'int' object is not iterable", "raised")


RULES = [return_in_the_first_round, removal_while_looping, total_reset_each_round,
         condition_never_changes, index_past_the_end, loop_over_a_number]
