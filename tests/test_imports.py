"""Imports point down the layers, and never go round in a circle."""
import ast
from graphlib import TopologicalSorter

from harness import ROOT

LAYERS = [
    "official explorer",  # This course alone.
    "__main__ cli commands prompt",
    "authoring", "pack", "formatting batch", "review", "gradebook", "lms", "grading", "report",
    "score", "suite", "runner", "judge", "source link", "read",
    "sandbox.host", "course", "sandbox",
    "add_ons files private_names syntax system web",
    "errors record __init__"]


def imports():
    """Return, by module of the grader, the others that it imports, even inside a function."""
    paths = {".".join(path.relative_to(ROOT / "grader").with_suffix("").parts)
             .removesuffix(".__init__"): path for path in ROOT.glob("grader/**/*.py")}
    found = {module: set() for module in paths}
    for module, path in paths.items():
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, (ast.Import, ast.ImportFrom)):
                package = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                names = [(package + alias.name).split(".") for alias in node.names]
                for top, *rest in names:
                    if top == "grader":
                        found[module].add(".".join(rest if ".".join(rest) in paths else rest[:-1]))
    return found


def depth_of(module):
    return max((len(place), depth) for depth, layer in enumerate(LAYERS) for place in layer.split()
               if f"{module}.".startswith(f"{place}."))[1]


def test_no_import_points_up():
    assert [(module, other) for module, others in imports().items() for other in others
            if depth_of(other) < depth_of(module)] == []


def test_imports_make_no_circle():
    modules = imports()
    assert set(TopologicalSorter(modules).static_order()) == set(modules)  # A circle raises.
