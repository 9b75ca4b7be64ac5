"""Keeps an ordinary test from running the student's code, or doing its bidding, in the judge.

A test may start the student's file as a process, unpickle what it returned, or open a path that it
named. An audit hook sees each such step before it is taken.
"""
import os
import sys
from functools import cache
from importlib.machinery import SourceFileLoader, SourcelessFileLoader
from types import FrameType
from typing import Any

from grader.judge.part_checks import NOT_DATA, is_hidden
from grader.judge.student import RUNNING, StudentCode

STARTS = "This starts a process, which would not be confined. Use run_program."
REFUSED = {"pickle.find_class": "This unpickles an object, which could run the student's code.",
           **dict.fromkeys(("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn",
                            "os.spawn", "os.fork", "os.forkpty"), STARTS)}
EXECUTES = "This runs code that may be the student's, outside the sandbox. Import the module."
TOUCHES = {"open", "os.mkdir", "os.remove", "os.rename", "os.rmdir", "os.chmod", "os.truncate",
           "os.listdir", "os.scandir", "shutil.rmtree", "sqlite3.connect"}
PUBLIC_FILES = "/usr/share/"  # Word lists, time zones and fonts.
NULL_DEVICE = os.path.abspath(os.devnull)  # On Windows, that is not "nul".
NOTED = {"os.chdir", "os.putenv", "os.unsetenv"}
EVENTS = {*REFUSED, *TOUCHES, *NOTED, "exec"}
# What these run and open is their own, and never comes from the student.
TRUSTED = {"importlib", "zipimport", "linecache", "hypothesis", "dataclasses", "collections",
           "zoneinfo", "grader"}
HELPERS = "grader.judge.checks"  # These do what a check tells them, so they are held to its rules.


@cache
def install() -> None:
    sys.addaudithook(_audit)  # It cannot be removed, so it does nothing between submissions.


def _audit(event: str, args: tuple[Any, ...]) -> None:
    if event not in EVENTS or not RUNNING or not RUNNING[-1].is_sandboxed:
        return
    student = RUNNING[-1]
    surroundings = student.link.surroundings
    if event == "os.chdir":
        surroundings.has_moved = True
    elif event in NOTED:
        surroundings.note_variable(os.fsdecode(args[0]))
    elif event in TOUCHES:
        surroundings.has_written = True
        if not isinstance(args[0], int) and _is_asked_by_check(student, sys._getframe(1)):
            path = os.path.abspath(os.fsdecode(args[0] or "."))
            _check_path(student, path)
            if event == "open" and args[2] & os.O_CREAT:
                surroundings.new_files.append(path)
    elif event == "exec" and _is_loading_from(student.link.sandbox.folder, sys._getframe(2)):
        student.refuse(EXECUTES)
    elif _is_asked_by_check(student, sys._getframe(1)):
        if event != "exec" or sys._getframe(1).f_globals.get("__name__") != "unittest.mock":
            student.refuse(REFUSED.get(event, EXECUTES))


def _is_asked_by_check(student: StudentCode, frame: FrameType | None) -> bool:
    while frame and not frame.f_code.co_filename.startswith(student.checks.prefix):
        module = str(frame.f_globals.get("__name__"))
        if module.partition(".")[0] in TRUSTED and module != HELPERS:
            return False
        frame = frame.f_back
    return frame is not None


def _is_loading_from(folder: str, frame: FrameType) -> bool:
    """Say whether one of Python's loaders is about to run a file of the student's."""
    loader = frame.f_locals.get("self") if frame.f_code.co_name == "exec_module" else None
    is_file = isinstance(loader, (SourceFileLoader, SourcelessFileLoader))
    return is_file and os.path.abspath(getattr(loader, "path")).startswith(folder)


def _check_path(student: StudentCode, path: str) -> None:
    inside = path + os.sep
    if inside.startswith(student.link.sandbox.folder + os.sep) or path == NULL_DEVICE:
        return
    if inside.startswith(student.checks.prefix):
        name = path.removeprefix(student.checks.prefix)
        if not (name.endswith(NOT_DATA) or "__pycache__" in name
                or is_hidden(name) and not student.is_hidden):
            return
    elif path.startswith(PUBLIC_FILES):
        return
    student.fail(PermissionError(f"A check may use only its own files and the student's: {path}"))
