"""The gates that need the student's code to run: each module loads, and has its interface."""
from grader.files import module_name
from grader.judge.guest.interface import Problem
from grader.judge.student import StudentCode
from grader.record import Check, verdict
from grader.sandbox.host.failure import StudentError, quote_line

LOAD_HINT = ("This happened while the file was being imported. Put code that tries things out "
             'under `if __name__ == "__main__":`.')
IMPORT_HINT = ("Import your files by their plain names, with no folder before them. "
               "Use no library that the handout does not name.")
INTERFACE_HINT = "Keep the starter's names and parameters. Check the spelling and the indentation."
IMPORT_TIME_FACTOR = 2


def load_modules(student: StudentCode) -> list[Check]:
    """Import each module, and note those that the checks will not be able to use."""
    checks, rubric = [], student.checks.rubric
    for file in rubric.uses + rubric.files:
        if file in rubric.tests or not file.endswith(".py"):
            continue
        module = module_name(file)
        if file not in student.files:
            student.broken[module] = f"Not run: {file} is missing."
            continue
        if file in rubric.scripts:
            continue
        student.begin(f"Importing {file}", factor=IMPORT_TIME_FACTOR, refresh=True)
        try:
            student.ask("interface:load", module)
        except StudentError as error:
            student.broken[module] = f"Not run: {file} cannot be imported."
            failure = error.failure
            hint = IMPORT_HINT if "ImportError" in failure.kinds else LOAD_HINT
            checks.append(verdict(file, failure.explain(student.files), hint,
                                  file=failure.file or file, line=failure.line or None))
    return checks


def check_interface(student: StudentCode) -> list[Check]:
    checks = []
    for file, calls in student.checks.rubric.interface.items():
        module = module_name(file)
        if module in student.broken:
            checks.append(Check(name=file, status="not_run", message=student.broken[module],
                                hint="Fix the first gate."))
            continue
        student.begin(f"Importing {file}", factor=IMPORT_TIME_FACTOR)
        try:
            problems = student.ask("interface:problems", module, calls, returns=list[Problem])
        except StudentError as error:
            problems = [(str(error), 0, "")]
        problems = [(text, _past_decorators(student.files.get(file, b""), line), starters)
                    for text, line, starters in problems]
        message = "\n".join(row for text, line, starters in problems for row in (
            text, line and f"yours:    {quote_line(student.files, file, line)}",
            starters and f"starter:  {starters}") if row)
        line = next((line for _, line, _ in problems if line), None)
        checks.append(verdict(file, message, INTERFACE_HINT, file=file, line=line))
    return checks


def _past_decorators(source: bytes, line: int) -> int:
    lines = source.splitlines()
    while 0 < line < len(lines) and lines[line - 1].lstrip().startswith(b"@"):
        line += 1
    return line
