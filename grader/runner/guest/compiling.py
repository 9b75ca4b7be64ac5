"""Compiles a check as pytest would, and so that it shows us what it compares."""
import ast
from types import CodeType
from typing import Any

from grader import private_names
from grader.runner.guest.operands import show_operands


def compile_check(source: bytes, name: str, shows_operands: bool, config: Any = None) -> CodeType:
    module = ast.parse(source, name)
    private_names.rewrite_asserts(module, source, name, config)
    if shows_operands:
        show_operands(module, name)
    return compile(module, name, "exec", dont_inherit=True, optimize=0)


def moved_to(path: str, code: CodeType) -> CodeType:
    """Each sandbox has its files in another folder."""
    return code.replace(co_filename=path, co_consts=tuple(
        moved_to(path, each) if isinstance(each, CodeType) else each for each in code.co_consts))
