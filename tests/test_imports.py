"""Imports point down the table in docs/contributors.md."""
import ast
import re

from harness import ROOT

COURSES_OWN = ["grader.official", "grader.explorer"]
SHARED = ["grader"]


def layers():
    """Return the packages and modules of each layer, from the top down."""
    section = (ROOT / "docs/contributors.md").read_text("utf-8").partition("| Where | Job |")[2]
    cells = re.findall(r"(?m)^\| (`.*?) \|", section.partition("\n\n")[0])
    *rows, last = ([f"grader.{place.removesuffix('.py').strip('/').replace('/', '.')}"
                    for place in re.findall("`(.*?)`", cell)] for cell in cells)
    return [COURSES_OWN, *rows, SHARED, last]


def imports():
    """Yield each module of the grader with each name of the grader's that it imports."""
    for path in ROOT.glob("grader/**/*.py"):
        module = ".".join(path.relative_to(ROOT).with_suffix("").parts)
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, (ast.Import, ast.ImportFrom)):
                package = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                names = (package + alias.name for alias in node.names)
                yield from ((module, name) for name in names if name.startswith("grader."))


def test_no_import_points_up_the_table():
    depths = {place: depth for depth, layer in enumerate(layers()) for place in layer}

    def depth_of(name):
        return depths[max((place for place in depths if f"{name}.".startswith(f"{place}.")),
                          key=len)]

    assert [(module, name) for module, name in imports() if depth_of(name) < depth_of(module)] == []
