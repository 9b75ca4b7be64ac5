"""Runs a student's file as a program: each run in a new sandbox, in the folder of the check."""
import os
import re
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import Any, NamedTuple

from grader.judge.student import NotRunError, current
from grader.sandbox.host.failure import StudentError

PYTHON = re.compile(r"(py|python[\d.]*)(\.exe)?")
_real_run = subprocess.run


class Run(NamedTuple):
    status: int
    output: str
    errors: str


def run_program(file: str, *args: str, stdin: str = "") -> Run:
    """Run `python FILE ARG...`. What would end in a traceback raises StudentError."""
    return _run([file, *args], stdin.encode(), os.getcwd(), {})


def run_in_place_of_subprocess(args: Any, **options: Any) -> "subprocess.CompletedProcess[Any]":
    """Do what subprocess.run would, where a check has it start Python."""
    words = [] if isinstance(args, (str, bytes, os.PathLike)) else list(map(os.fsdecode, args))
    if not (words[1:] and current().checks.running_frame()
            and (words[0] == sys.executable or PYTHON.fullmatch(words[0]))):
        return _real_run(args, **options)
    command = words[2:] if words[1] == "-u" else words[1:]
    if command[0].startswith("-") and command[0] != "-m":
        current().refuse(f"Python's option {command[0]} cannot be passed to the sandbox.")
    typed = options.get("input") or b""
    if hasattr(options.get("stdin"), "read"):
        typed = options["stdin"].read()
    variables = {name: value for name, value in (options.get("env") or {}).items()
                 if os.environ.get(name) != value}
    try:
        run = _run(command, typed.encode() if isinstance(typed, str) else typed,
                   os.path.abspath(options.get("cwd") or "."), variables)
    except StudentError as error:
        run = Run(1, "", f"Traceback (most recent call last):\n{error}\n")
    return _as_completed(args, run, options)


def _run(command: Sequence[str], typed: bytes, folder: str, variables: Mapping[str, str]) -> Run:
    student = current()
    surroundings = student.link.surroundings
    command = [str(surroundings.in_sandbox(word)) for word in command]
    if reason := student.broken.get(command[0].removesuffix(".py")):
        student.fail(NotRunError(reason))
    surroundings.send_changes()
    variables = {name: value for name, value in surroundings.variables.items() if value} | {
        **variables}
    student.transcript.add_program(command, typed)
    student.programs_run += 1
    try:
        with surroundings.patches_lifted(), closing(student.open(student.link.sandbox)) as sandbox:
            run = Run(*sandbox.call(
                "grader.sandbox.guest.program:run",
                [command, typed, surroundings.in_sandbox(folder), variables, student.programs_run],
                student.limit(command[0]), tuple[int, str, str]))
    except Exception as error:
        if isinstance(error, StudentError) and not error.failure.stopped:
            raise
        student.fail(error)
    finally:
        surroundings.share_files()
    student.transcript.note_printed(run.output)
    return run


def _as_completed(args: Any, run: Run,
                  options: Mapping[str, Any]) -> "subprocess.CompletedProcess[Any]":
    is_text = any(map(options.get, ("text", "universal_newlines", "encoding", "errors")))
    merged = run.errors if options.get("stderr") == subprocess.STDOUT else ""
    streams = [None if not (options.get("capture_output") or options.get(name) == subprocess.PIPE)
               else text if is_text else text.encode()
               for name, text in (("stdout", run.output + merged), ("stderr", run.errors))]
    completed = subprocess.CompletedProcess(args, run.status, *streams)
    if options.get("check"):
        completed.check_returncode()
    return completed
