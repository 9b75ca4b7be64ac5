"""The files and the rubric of a part whose source is a notebook."""
import re
import warnings
from collections.abc import Callable, Sequence
from importlib.machinery import PathFinder
from pathlib import Path

import msgspec
import nbformat
from nbformat import NotebookNode, v4

from grader.authoring.draft import Draft, library_keys
from grader.authoring.notebook import nbgrader, otter
from grader.authoring.notebook.files import files_named, share_out
from grader.authoring.notebook.source import Source, code_in
from grader.course import PACKAGE
from grader.course.rubric import GATES, Manual, Official
from grader.errors import UsageError
from grader.judge.part_checks import NOTEBOOK_TESTS
from grader.pack.zips import Files, read
from grader.runner.notebook.tests import NotebookTests
from grader.sandbox.guest.imports import is_standard
from grader.sandbox.host.fork_server import library_folders
from grader.score.points import round_points

IMPORT = re.compile(r"(?m)^[ \t]*(?:from +([\w.]+) +import\b|import +([\w., ]+?) *(?:[#;]|$))")
WRITTEN = re.compile(r"%%(?:write)?file +(?:-a +)?(\S+)")
PUBLIC = NOTEBOOK_TESTS[0]
NOT_LIBRARIES = ("otter", "self_check", "IPython")
LAST_CELL = """# Save the notebook. Then run this cell, to grade it from the top as the staff will.
import self_check
self_check.grade()"""


def draft_of_notebook(paths: Sequence[Path], part_id: str, tell: Callable[[str], None]) -> Draft:
    files = files_named(paths)
    name, notebook = _source_among(files)
    del files[name]
    tool = otter if otter.is_source(notebook.cells) else nbgrader
    try:
        source = tool.read(notebook.cells)
    except UsageError as error:
        raise UsageError(f"{name}, {error}. Nothing was changed.") from None
    given, secret = share_out(files, name, source)
    code = [code_in(source.solved, source.hidden),
            *(files[file].decode(errors="replace") for file in (*given, *secret)
              if file.endswith(".py"))]
    modules, missing = _libraries("\n".join(code), files)
    if missing:
        tell(f"{name} imports {', '.join(missing)}, which this Python does not have. "
             "Install what your cells need, or they will stop there for every student.")
    checks = _checks(source, name)
    self_check = {
        "self_check.py": read(PACKAGE / "runner/notebook/self_check.py"),
        "self_check.json": msgspec.json.encode({"part": part_id, "tests": source.public})}
    return Draft(
        solution={name: _saved(source.solved, notebook)},
        tests=checks | {file: files[file] for file in secret},
        starter={file: files[file] for file in given} | self_check
        | {name: _saved([*source.released, v4.new_code_cell(LAST_CELL)], notebook)},
        rubric={"files": [name], "given": [*given, *self_check], "checks": list(checks)}
        | library_keys({module for module in modules if "." not in module}, modules, set()),
        criteria=_criteria(source, name), given=given, derived=[name],
        public=[PUBLIC] if PUBLIC in checks else [],
        secret=sorted({*checks, *files} - {PUBLIC, *given}))


def _checks(source: Source, name: str) -> Files:
    return {file: msgspec.json.format(msgspec.json.encode(NotebookTests(
        notebook=name, tests=tests, cells=source.cells, before_each=seeding)))
        for file, tests, seeding in zip(NOTEBOOK_TESTS, (source.public, source.hidden),
                                        source.seeding)
        if any(test.title for test in tests)}


def _criteria(source: Source, name: str) -> dict[str, Official | Manual]:
    """The notebook keeps its own points, even if they come to none."""
    criteria: dict[str, Official | Manual] = {}
    if points := [test.points for test in (*source.public, *source.hidden) if test.title]:
        criteria["official"] = Official(title="Official checks", points=round_points(sum(points)))
    for answer in source.answers:
        key = re.sub(r"\W", "_", answer.name, flags=re.ASCII).lower()
        while key in (*criteria, *GATES, "official"):
            key += "_"
        criteria[key] = Manual(title=answer.title, points=round_points(answer.points), file=name)
    return criteria


def _source_among(files: Files) -> tuple[str, NotebookNode]:
    notebooks = {name: _opened(name, content) for name, content in files.items()
                 if name.endswith(".ipynb") and "/" not in name}
    sources = [name for name, notebook in notebooks.items()
               if otter.is_source(notebook.cells) or nbgrader.is_source(notebook.cells)]
    if not sources:
        raise UsageError("Name both --solution and --tests, or as --solution the folder of an "
                         "nbgrader or Otter Assign source notebook." + "".join(
                             f"\n{name} has no graded cell and no question." for name in notebooks))
    if sources[1:]:
        raise UsageError(f"A part has one notebook, but here are {', '.join(sources)}. For each, "
                         "give --part a name, and --solution the notebook and its data.")
    notebook = notebooks[sources[0]]
    language = str(notebook.metadata.get("kernelspec", {}).get("language", "python"))
    if not language.lower().startswith("python"):
        raise UsageError(f"{sources[0]} is in {language}. Only Python is supported.")
    return sources[0], notebook


def _opened(name: str, content: bytes) -> NotebookNode:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            notebook: NotebookNode = nbformat.convert(
                nbformat.reader.reads(content.decode("utf-8-sig")), 4)
        for cell in notebook.cells:
            cell.source = re.sub("\r\n?", "\n", cell.source)
    except (ValueError, AttributeError, TypeError, KeyError, nbformat.ValidationError):
        raise UsageError(f"{name} cannot be read as a notebook. Open it, and save it again.") \
            from None
    return notebook


def _saved(cells: Sequence[NotebookNode], original: NotebookNode) -> bytes:
    """The notebook's own metadata may hold outputs, as the state of widgets, so little is kept."""
    notebook = v4.new_notebook(metadata={key: original.metadata[key] for key in (
        "kernelspec", "language_info") if key in original.metadata})
    notebook.cells = [nbformat.from_dict({**cell, "id": f"cell-{number}"})
                      for number, cell in enumerate(cells, 1)]
    return f"{v4.writes(notebook)}\n".encode(errors="replace")


def _libraries(code: str, files: Files) -> tuple[set[str], list[str]]:
    """Return the modules of installed libraries that the code imports, and the missing ones."""
    own = {word.removesuffix(".py") for name in (*files, *WRITTEN.findall(code))
           for word in name.split("/")}
    modules = {name.split()[0] for source, names in IMPORT.findall(code)
               for name in (source or names).split(",") if name.strip()}
    tops = {top for module in modules if (top := module.partition(".")[0])
            and top not in (*own, *NOT_LIBRARIES) and not is_standard(top)}
    specs = {top: PathFinder.find_spec(top, library_folders()) for top in tops}

    def exists(module: str) -> bool:
        top, *inner = module.split(".")
        spec = specs.get(top)
        for name in inner:
            spec = spec and PathFinder.find_spec(name, list(spec.submodule_search_locations or []))
        return bool(spec)

    return set(filter(exists, modules | tops)), sorted(top for top in tops if not specs[top])
