"""Keeps students' files: those that staff read for each part, and all that grading needs."""
import json
from collections.abc import Mapping

import msgspec
from msgspec.structs import replace

from grader.course.rubric import Manual, Rubric
from grader.gradebook.digests import digest_of
from grader.gradebook.records import Cells, Work
from grader.gradebook.store import Store
from grader.read.essays import STAND_IN, is_document, is_form_of
from grader.read.notebook import Notebook
from grader.read.submission import Submission

FILES, SUBMISSIONS = "file", "submission"


def keep_work(term: Store, submission: Submission, rubric: Rubric) -> Work:
    """Store the files of a part that staff read, with those that need a mark first."""
    if submission.problem:
        return Work(version=digest_of(submission.problem), is_handed_in=True)
    if not submission.hands_in(rubric):
        return Work()
    held = {name: content for name, content in (submission.files | submission.documents).items()
            if not content.startswith(STAND_IN)}
    essays = {criterion: sorted(name for name in held if is_form_of(name, rule.file))
              for criterion, rule in rubric.criteria.items() if isinstance(rule, Manual)}
    code = b"\n".join(held.get(name, b"") for name in rubric.needed)
    helpers = sorted(name for name in held if name.endswith(".py") and any(
        b"%s %s" % (word, name[:-3].replace("/", ".").encode()) in code
        for word in (b"import", b"from")))
    names = [*sum(essays.values(), []), *rubric.needed, *helpers]
    shown = {name: held[name] for name in names if name in held}
    notebooks = {name: each for name, each in submission.notebooks.items() if name in shown}
    lines = shown | {name: notebook.code() for name, notebook in notebooks.items()}
    return Work(files=_keep_files(term, lines), version=_version(shown), is_handed_in=True,
                cells={name: _cells(term, notebook) for name, notebook in notebooks.items()},
                essays={criterion: _version({name: held[name] for name in forms})
                        for criterion, forms in essays.items()})


def keep_submission(term: Store, submission: Submission) -> str:
    """Store a submission, and return its digest."""
    rest = msgspec.to_builtins(replace(submission, files={}, documents={}))
    # This JSON writer takes a name that is not valid text, as one in an upload may be.
    content = json.dumps(rest | {"files": _keep_files(term, submission.files),
                                 "documents": _keep_files(term, submission.documents)}).encode()
    return _keep(term, SUBMISSIONS, content)


def load_submission(term: Store, digest: str) -> Submission:
    """Return a submission to grade. The documents, which only staff read, are left out."""
    try:
        kept = json.loads(term.get(SUBMISSIONS, digest))
    except ValueError as error:
        raise term.damaged(error) from None
    submission = msgspec.convert(kept | {"files": {}, "documents": {}}, Submission)
    return replace(submission, files={name: load_file(term, file)
                                      for name, file in kept["files"].items()})


def load_file(term: Store, digest: str) -> bytes:
    if digest_of(content := term.get(FILES, digest)) != digest:
        raise term.damaged("a student's file is not as it was stored")
    return content


def _cells(term: Store, notebook: Notebook) -> Cells:
    starts, line = {}, 1
    for number, cell in enumerate(notebook.cells, 1):
        if cell:
            starts[number] = line
            line += cell.count("\n") + 2  # `Notebook.code` leaves an empty line between cells.
    return Cells(notebook.name, starts, _keep(term, FILES, notebook.saved))


def _keep_files(term: Store, files: Mapping[str, bytes]) -> dict[str, str]:
    return {name: _keep(term, FILES, content) for name, content in files.items()}


def _keep(term: Store, table: str, content: bytes) -> str:
    if not term.has(table, digest := digest_of(content)):
        term.put(table, digest, content)
    return digest


def _version(files: Mapping[str, bytes]) -> str:
    """Identify files by what a reader sees, which a change of line ends leaves the same."""
    return digest_of({name: content if is_document(name) else
                      content.decode(errors="replace").replace("\r", "\n").strip()
                      for name, content in files.items()})[:20]
