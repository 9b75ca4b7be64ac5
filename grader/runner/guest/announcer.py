"""Tells the grader what happens, signed, and before that any sign of tampering."""
from collections.abc import Callable
from typing import Any

from grader.runner.guest.events import RunnerEvent, Tampered, sign
from grader.sandbox.guest.student_files import StudentFiles


def announcer(send: Callable[[Any], None], key: bytes, files: StudentFiles,
              reaches: list[str]) -> Callable[[RunnerEvent], None]:
    """`reaches` is a list to which others add the signs that they find."""
    def announce(event: RunnerEvent) -> None:
        if files.is_calling():
            reaches.append("called the test runner's announce")
        if reaches:
            send(sign(Tampered(list(dict.fromkeys(reaches))), key))
        send(sign(event, key))

    return announce
