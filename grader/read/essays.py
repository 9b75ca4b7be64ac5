"""Finds work that is marked by hand, in whichever form a student wrote it."""
from pathlib import PurePosixPath

from grader.course import Course
from grader.course.rubric import Manual

DOCUMENTS = (".pdf", ".docx", ".doc", ".odt", ".rtf", ".pages")
PROSE = (".md", ".txt")
STAND_IN = b"Handed in as "  # Starts the text that has an essay's name, where only a document came.


def is_document(name: str) -> bool:
    return name.lower().endswith(DOCUMENTS)


def essay_names(course: Course) -> list[str]:
    return [rule.file for rubric in course.rubrics.values() for rule in rubric.criteria.values()
            if isinstance(rule, Manual) and rule.file.lower().endswith(PROSE + DOCUMENTS)]


def essay_aliases(course: Course) -> dict[str, str]:
    """Map each other name under which an essay may come, as a glob, to the essay's own."""
    aliases: dict[str, str] = {}
    for name in essay_names(course):
        stem = PurePosixPath(name).stem
        aliases |= {f"*{stem}*{suffix}": name for suffix in DOCUMENTS}
        aliases |= {f"{start}{stem}{suffix}": name for suffix in PROSE for start in ("", "*[-_ ]")}
    return aliases


def document_name(essay: str, suffix: str, number: int) -> str:
    """Return the name under which one form of an essay is kept beside the others."""
    return f"{essay}.{number}{suffix.lower()}"


def is_form_of(name: str, essay: str) -> bool:
    return name == essay or name.startswith(f"{essay}.")
