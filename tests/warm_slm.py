"""Runs `slm` in processes that have already started, since starting takes longer than grading.

The tests call `run`. As a program, this file is the warm process, and serves one command per line.
"""
import atexit
import gc
import json
import multiprocessing
import os
import runpy
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack, nullcontext
from functools import partialmethod
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import psutil

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = dict(os.environ)  # Before any test has changed it.
READ_AT_START = ("PYTHON", "LC_", "LANG", "LD_", "TZ")
LIBRARIES = ["click", "hypothesis.strategies", "markdown_it", "msgspec.toml", "pytest",
             "rich.console", "rich.progress", "rich.table", "sqlite3", "unittest.mock",
             "urllib.request", "yaml"]
ENGINE = ["grader.authoring.new.create", "grader.batch.local_workers", "grader.batch.run",
          "grader.batch.worker", "grader.grading.grader", "grader.judge.listing",
          "grader.report.terminal", "grader.review.exports", "grader.review.pages",
          "grader.suite.trial"]
NOT_ONE_GRADING = ("--check", "--watch")
_servers = {}


def can_run(environment):
    """Say whether a warm process would act as a new one does."""
    return sys.platform == "linux" and not any(
        name.startswith(READ_AT_START) for name in _changed_in(environment))


def run(args, folder, environment):
    """Grade one submission with a kept Grader. Any other command gets a fork of its own."""
    key = ("fork",) if folder != ROOT and (folder / "grader").exists() else ("load",)
    if (args[:1] == ["grade"] and folder == ROOT and not _changed_in(environment)
            and not any(arg.startswith(NOT_ONE_GRADING) for arg in args)):
        parts = [value for name, value in zip(args, args[1:]) if name == "--part"]
        key = ("keep", *(["--course"] if "--course" in args else parts))
    server = _servers.pop(key, None) or Server(key[0])  # After an error it is not put back.
    finished = server.run(args, folder, environment)
    _servers[key] = server
    return finished


def _changed_in(environment):
    return {name for name, _ in environment.items() ^ ENVIRONMENT.items()} - {"PYTEST_CURRENT_TEST"}


class Server:
    """The tests' end of one warm process."""

    def __init__(self, kind):
        self.outputs = [tempfile.TemporaryFile(buffering=0) for _ in range(2)]
        descriptors = [output.fileno() for output in self.outputs]
        self.process = subprocess.Popen(
            [sys.executable, __file__, kind, *map(str, descriptors)], pass_fds=descriptors,
            cwd=ROOT, env=ENVIRONMENT, text=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        atexit.register(self.process.communicate)

    def run(self, args, folder, environment):
        print(json.dumps([args, str(folder), dict(environment)]), file=self.process.stdin,
              flush=True)
        code = self.process.stdout.readline()
        stdout, stderr = map(_take_text, self.outputs)
        assert code, f"The warm process died.\n{stderr}"
        return subprocess.CompletedProcess(args, int(code), stdout, stderr)


def _take_text(file):
    file.seek(0)
    text = file.read().decode("utf-8", "replace")
    file.seek(0)  # The warm process shares this position, and writes there next.
    file.truncate()
    return text.replace("\r\n", "\n").replace("\r", "\n")  # As subprocess.run does.


def serve_from_forks(modules, requests, answers):
    """Where no part of the grader is loaded yet, a fork in a kit or a copy runs that one's."""
    for name in modules:
        import_module(name)
    sys.modules.pop("bdb", None)  # pytest brought it in, and `slm` would take it for a debugger.
    compiled_templates = tempfile.mkdtemp()
    _keep_templates_in(compiled_templates)
    gc.freeze()
    for request in requests:
        if not (child := os.fork()):
            requests.close()
            answers.close()
            return _be_new_process(*json.loads(request))
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), file=answers, flush=True)
    shutil.rmtree(compiled_templates)


def _keep_templates_in(folder):
    """Compile a template once for all copies of the grader. Jinja checks that it is the same."""
    import jinja2

    cache = jinja2.FileSystemBytecodeCache(folder)
    cache.get_cache_key = lambda name, filename: name.encode().hex()
    jinja2.Environment.__init__ = partialmethod(jinja2.Environment.__init__, bytecode_cache=cache)


def _be_new_process(args, folder, environment):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    tempfile.tempdir, code = None, 1
    # This runs after the command's own handlers. To take all the libraries apart would be slow.
    atexit.register(lambda: os._exit(code))
    if args[:1] == ["class"] and "grader.batch.local_workers" in sys.modules:
        _fork_first_worker(sys.modules["grader.batch.local_workers"])
    code = _exit_code_of(args)


def _fork_first_worker(local_workers):
    """Fork before the command has read anything. Any further worker is a new interpreter."""
    commands, orders = multiprocessing.Pipe(duplex=False)
    (their_in, our_in), (our_out, their_out), (our_err, their_err) = (os.pipe() for _ in range(3))
    if not (pid := os.fork()):
        try:
            os.setsid()
            orders.close()
            for target, descriptor in enumerate([their_in, their_out, their_err]):
                os.dup2(descriptor, target)
            command = commands.recv()
            os.closerange(3, 1000)
            program, *sys.argv[1:] = command[command.index("-c") + 1:]
            exec(program, {})
        finally:
            os._exit(1)
    for descriptor in (their_in, their_out, their_err):
        os.close(descriptor)
    process = psutil.Process(pid)
    forked = Mock(stdin=open(our_in, "wb"), stdout=open(our_out, "rb"), stderr=open(our_err, "rb"),
                  kill=process.kill)
    forked.wait = lambda: setattr(forked, "returncode", int(process.wait()))
    unused = [forked]

    def start(command, **options):
        try:
            worker = unused.pop()
        except IndexError:
            return subprocess.Popen(command, **options)
        orders.send(command)
        return worker

    local_workers.subprocess = SimpleNamespace(Popen=start, PIPE=subprocess.PIPE)


def serve_from_one_grader(requests, answers):
    """Use one Grader for submission after submission, as a class's worker does."""
    from grader.grading import grader as grading

    make_grader, kept, resources = grading.Grader, {}, ExitStack()

    def kept_grader(course, *args, sandboxes=None, on_hang=None, **options):
        made_from = course, args, options, course.root == ROOT or _state_of(course.root)
        if kept.get("made from") != made_from:
            resources.close()
            kept["grader"] = resources.enter_context(
                make_grader(course, *args, on_hang=on_hang, **options))
            kept["made from"] = made_from
        return nullcontext(kept["grader"])

    grading.Grader = kept_grader
    host = sys.modules[grading.Sandboxes.__module__]
    host.Sandboxes = lambda course, trust: Mock(trust=trust)  # The kept Grader has its own.
    with resources:
        for request in requests:
            code = _exit_code_of(json.loads(request)[0])
            if code not in (0, 1):  # Whatever state the Grader is in, no other test inherits it.
                kept.clear()
            os.environ.pop("SLM_COURSE", None)
            signal.signal(signal.SIGINT, signal.default_int_handler)
            print(code, file=answers, flush=True)


def _state_of(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")
            if path.is_file() and "__pycache__" not in path.parts}


def _exit_code_of(args):
    """Do what `python -m grader` does."""
    sys.path[0], sys.argv[1:] = os.getcwd(), args
    try:
        runpy.run_module("grader", run_name="__main__", alter_sys=True)
    except SystemExit as error:
        return error.code or 0
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
    return 0


def main(kind, stdout, stderr):
    requests, answers = open(os.dup(0)), open(os.dup(1), "w")
    for target, descriptor in enumerate([os.open(os.devnull, os.O_RDONLY), stdout, stderr]):
        os.dup2(int(descriptor), target)
        os.close(int(descriptor))
    sys.path[0] = str(ROOT)
    if kind == "keep":
        serve_from_one_grader(requests, answers)
    else:
        serve_from_forks(LIBRARIES + ENGINE * (kind == "load"), requests, answers)


if __name__ == "__main__":
    main(*sys.argv[1:])
