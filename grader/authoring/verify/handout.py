"""Compares what a handout tells students with the settings by which they are graded."""
import math
import re
from collections.abc import Iterator

from grader.course import Course
from grader.course.rubric import Coverage, Rubric, TestStrength
from grader.sandbox.guest.imports import TEST_LIBRARIES, is_standard

WORDS = ("zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
         "fifteen sixteen seventeen eighteen nineteen twenty").split()
DIGITS = r"\d+(?:\.\d+)?"
NUMBER = rf"\b({DIGITS}|{'|'.join(WORDS)})"
RUBRIC_ROW = re.compile(rf"^\| *`(\w+)` *\| *({DIGITS}) *\|(.*)", re.MULTILINE)


def handout_faults(course: Course, part_id: str) -> Iterator[str]:
    rubric, path = course.rubrics[part_id], course.root / "assignment" / part_id / "handout.md"
    if not path.is_file():
        yield f"assignment/{part_id}/handout.md is missing."
        return
    text = path.read_text("utf-8-sig", errors="replace")
    yield from _table_faults(rubric, text)
    yield from _number_faults(course, rubric, " ".join(text.split()))
    yield from _library_faults(course.libraries(part_id), text)
    yield from _name_faults(rubric, text)


def _table_faults(rubric: Rubric, text: str) -> Iterator[str]:
    """Compare the rubric with the table that has a row for `compile`."""
    tables = ({row[1]: row for row in RUBRIC_ROW.finditer(paragraph)}
              for paragraph in text.split("\n\n"))
    rows = next((table for table in tables if "compile" in table), {})
    points = dict.fromkeys(rubric.gates, 0.0)
    if rubric.style == "deduction":
        points["style"] = 0
    points |= {id_: rule.points for id_, rule in rubric.criteria.items()}
    for id_ in dict.fromkeys([*points, *rows]):
        if id_ not in rows:
            yield f"The handout's rubric has no row that begins: | `{id_}` | {points[id_]:g} |"
        elif id_ not in points:
            yield f"`{id_}` is in the handout's rubric, but not in rubric.toml."
        else:
            _, promised, wording = rows[id_].groups()
            if float(promised) != points[id_]:
                yield f"`{id_}` has {promised} in the handout, and {points[id_]:g} in rubric.toml."
            yield from _wording_faults(rubric, id_, wording)


def _wording_faults(rubric: Rubric, id_: str, wording: str) -> Iterator[str]:
    kind = re.match(r" *(gate|deduction)\b", wording.lower())
    if id_ == "style" and kind and kind[1] != rubric.style:
        yield f"`style` is a {kind[1]} in the handout, and a {rubric.style} in rubric.toml."
    if isinstance(rule := rubric.criteria.get(id_), (Coverage, TestStrength)):
        for percent in sorted(set(re.findall(rf"({DIGITS}) ?%", wording))):
            if float(percent) != rule.percent:
                yield f"`{id_}` asks {percent}% in the handout, {rule.percent:g}% in rubric.toml."


def _number_faults(course: Course, rubric: Rubric, text: str) -> Iterator[str]:
    """Find each sentence that states a setting. In a phrase, # stands for the number."""
    policy, limits = course.policy, course.policy.limits
    for phrase, setting, value in [
        (r"Part [\w-]+ is worth # points", "the sum of the criteria", rubric.points),
        (r"lines (?:have|of) at most # characters", "max_line_length",
         policy.style.max_line_length),
        (r"# (?:times for|submissions are|are) free", "free", policy.submissions.free),
        (r"further (?:submission|one) costs # point", "penalty", policy.submissions.penalty),
        (r"at most #% of the part's points", "style_percent", rubric.style_percent),
        (r"within #% of its expected", "tolerance", policy.randomness.tolerance * 100),
        (r"# seconds? for each call", "call_seconds", limits.call_seconds),
        (r"# seconds? for each of your tests", "test_seconds", limits.test_seconds),
        (r"# seconds? for all the checks", "part_seconds", limits.part_seconds),
        (r"# MB of memory", "memory_mb", limits.memory_mb),
    ]:
        for found in re.finditer(phrase.replace("#", NUMBER), text, re.IGNORECASE):
            word = found[1].lower()
            if not math.isclose(WORDS.index(word) if word in WORDS else float(word), value):
                yield f'The handout says "{found[0]}", but {setting} is {value:g}.'


def _library_faults(libraries: list[str], text: str) -> Iterator[str]:
    if paragraph := re.search(r"(?s)\*\*Libraries\.\*\*.*?(?:\n\n|$)", text):
        named = set(re.findall(r"`(\w+)`", paragraph[0]))
        for name in sorted(named ^ set(libraries)):
            if name in libraries:
                yield f"The handout does not name the library `{name}`."
            elif not (name in TEST_LIBRARIES or is_standard(name)):
                yield f"The handout allows `{name}`, which is not among the `libraries`."


def _name_faults(rubric: Rubric, text: str) -> Iterator[str]:
    """Every name that a gate asks for must stand in the handout, as code."""
    code = " ".join(re.findall(r"(?ms)^ *```.*?^ *```|`[^`]+`|^    [^\n]+", text))
    names = [name for calls in rubric.interface.values() for call in calls
             for name in call.partition("(")[0].split(".")]
    for name in dict.fromkeys(names):
        if not re.search(rf"(?<!\w){re.escape(name)}(?!\w)", code):
            yield f"The handout never names `{name}`, which the rubric's interface asks for."
