"""The installed libraries and pytest plugins that checks need."""
import ast
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from importlib.machinery import PathFinder
from importlib.metadata import entry_points, packages_distributions

from grader.sandbox.guest.imports import is_standard
from grader.sandbox.host.fork_server import library_folders
from grader.syntax import UNREADABLE, statements_in


@cache
def plugins() -> dict[str, str]:
    """Return, by its top-level module, the package of each."""
    return {plugin.module.partition(".")[0]: plugin.dist.name
            for plugin in entry_points(group="pytest11") if plugin.dist}


def needed_by(sources: Mapping[str, bytes],
              others: Mapping[str, bytes]) -> tuple[list[str], dict[str, str]]:
    """Return the modules that are worth loading beforehand, and by library what pip installs."""
    imports = list(imports_in(sources, others))
    tops = {module.partition(".")[0] for module, _ in imports} - {"pytest"}
    providers = packages_distributions() if tops else {}
    return (sorted({module for module, is_at_once in imports if is_at_once}),
            plugins() | {top: providers.get(top, [top])[0] for top in sorted(tops)})


def imports_in(files: Mapping[str, bytes],
               others: Mapping[str, bytes]) -> Iterator[tuple[str, bool]]:
    """Yield each module of a library that the files import, and whether they do so as they load."""
    own = {word.removesuffix(".py") for name in (*files, *others) for word in name.split("/")}
    for source in (source for name, source in files.items() if name.endswith(".py")):
        with suppress(*UNREADABLE):
            tree = ast.parse(source)
            for node in statements_in(tree):
                yield from ((module, node in tree.body) for module in _modules_of(node)
                            if _is_library(module.partition(".")[0], own))


def _modules_of(node: ast.AST) -> list[str]:
    match node:
        case ast.Import(aliases):
            return [alias.name for alias in aliases]
        case ast.ImportFrom(str(module), _, 0):
            return [module]
    return []


def _is_library(top: str, own: set[str]) -> bool:
    return not (top in own or top == "grader" or is_standard(top)) and bool(
        PathFinder.find_spec(top, library_folders()))
