"""A course of one part, whose solution and checks are given as text."""
import re
import textwrap

from harness import Graded, slm

RUBRIC = """title = "Lab"
files = ["{module}.py"]
style = "off"
checks = {checks}
[criteria.official]
kind = "checks"
title = "Official checks"
points = 100
"""
APART = "All checks run apart"


class Lab:
    def __init__(self, folder, solution, checks, module="lab", limits="call_seconds = 1"):
        self.course, self.work, self.module = folder / "course", folder / "work", module
        names = [name for name in checks if re.fullmatch(r"(.*/)?(test|hidden)_.*\.py", name)]
        files = {"assignment/course.toml": f'parts = ["a"]\n[limits]\n{limits}\n',
                 "assignment/a/rubric.toml": RUBRIC.format(module=module, checks=names),
                 f"solution/{module}.py": solution, f"starter/{module}.py": "",
                 **{f"checks/a/{name}": text for name, text in checks.items()}}
        _write(self.course, files)
        self.hand_in(solution)

    def hand_in(self, code, **others):
        _write(self.work, {f"{self.module}.py": code, **others})
        return self

    def grade(self, *args, **options):
        """Return each check by its title."""
        self.graded = Graded(self.work, "--course", self.course, *args, **options)
        return {check["name"]: check for check in self.graded.criterion("official")["checks"]}

    def failed(self):
        return [name for name, check in self.grade().items() if not check["passed"]]

    def ways(self):
        """Return what `slm verify` says of how the files run."""
        lines = slm("verify", "--course", self.course).stdout.splitlines()
        return "\n".join(line.strip() for line in lines if "the student's code" in line)


def lab(folder, solution, checks, beside=False, **options):
    """A conftest.py is enough to have the checks run beside."""
    return Lab(folder, solution, {"test_lab.py": checks, **({"conftest.py": ""} if beside else {})},
               **options)


def _write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text), "utf-8")
