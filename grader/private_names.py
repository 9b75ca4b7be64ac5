"""Every use of a name that a library does not promise to keep. docs/contributors.md says why.

Each one raises AttributeError or ImportError once its name is gone. Libraries are imported only
where they are used, as most processes need few of them.
"""
import atexit
import os
import random
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any


def _replace(owner: Any, name: str, value: Any) -> None:
    getattr(owner, name)  # Alone, setattr would add a name that nothing reads any more.
    setattr(owner, name, value)


# Repeatable scores.

def replace_system_entropy(entropy: random.Random) -> None:
    """Have SystemRandom, and NumPy's generators that get no seed, draw from this one."""
    _replace(random, "_urandom", entropy.randbytes)
    if numpy_random := sys.modules.get("numpy.random"):
        _replace(numpy_random.bit_generator, "randbits", entropy.getrandbits)


def override_hypothesis_settings(test: Any, overrides: dict[str, Any]) -> None:
    if not hasattr(test, "hypothesis"):  # A state machine's test keeps its settings elsewhere.
        return
    own = test._hypothesis_internal_use_settings
    test._hypothesis_internal_use_settings = type(own)(own, **overrides)


def ignore_local_constants() -> None:
    """Stop hypothesis from drawing on the constants of whatever modules happen to be imported."""
    from hypothesis.internal.conjecture import providers

    constants = providers._local_constants
    _replace(providers, "_get_local_constants", lambda: constants)


def run_exit_functions() -> None:
    atexit._run_exitfuncs()


def make_shared_memory(name: str) -> None:
    """Make a segment, and remove it. The public way would start a process too."""
    import _posixshmem

    os.close(_posixshmem.shm_open(name, os.O_CREAT | os.O_RDWR, 0o600))
    with suppress(OSError):
        _posixshmem.shm_unlink(name)


def keep_semaphores_in_memory() -> None:
    """Let multiprocessing work on Linux without /dev/shm, which all sandboxes would share."""
    import _multiprocessing
    import ctypes
    import mmap
    import multiprocessing.heap

    class SemLock(_multiprocessing.SemLock):  # type: ignore[misc]
        def __new__(cls, kind: int, value: int, most: int, *_: Any, **__: Any) -> Any:
            pages.append(mmap.mmap(-1, mmap.PAGESIZE))  # A fork shares it.
            address = ctypes.addressof(ctypes.c_char.from_buffer(pages[-1]))
            ctypes.CDLL(None).sem_init(ctypes.c_void_p(address), 1, value)
            return cls._rebuild(address, kind, most, None)

    pages: list[mmap.mmap] = []
    _replace(_multiprocessing, "SemLock", SemLock)
    _replace(multiprocessing.heap.Arena, "_dir_candidates", [])


def start_processes_by_fork() -> None:
    """Whichever way is asked for. The others need a socket, or semaphores that have names."""
    from multiprocessing import context

    contexts = getattr(context, "_concrete_contexts")
    contexts.update(dict.fromkeys(contexts, contexts["fork"]))
    _replace(context._default_context, "_default_context", contexts["fork"])


# A pytest that starts once, and stays open.

def load_all_of_pytest() -> None:
    """Have each module list only its hooks and fixtures, as pytest tries every name for those."""
    import pkgutil

    import _pytest
    from _pytest.fixtures import FixtureFunctionDefinition

    for found in pkgutil.iter_modules(_pytest.__path__, "_pytest."):
        module = import_module(found.name)
        setattr(module, "__dir__", [
            name for name, value in vars(module).items()
            if name.startswith("pytest_") or type(value) is FixtureFunctionDefinition].copy)


def prepare_pytest_main() -> None:
    """Register pytest's own plugins now, and find the others, for the next call of pytest.main."""
    from importlib import metadata
    from unittest import mock

    from _pytest import config

    make, made = config.get_config, config.get_config()
    providers = [plugin.dist for plugin in metadata.entry_points(group="pytest11")]
    among_providers = mock.patch.object(metadata, "distributions", lambda: providers)
    manager, mark = made.pluginmanager, made._mark_plugins_for_rewrite
    _replace(manager, "load_setuptools_entrypoints",
             among_providers(manager.load_setuptools_entrypoints))
    _replace(made, "_mark_plugins_for_rewrite", lambda hook, _: mark(hook, True))  # Marks none.

    def take(args: list[str], plugins: Any, **_: Any) -> Any:
        config.get_config = make
        _replace(made, "invocation_params",
                 made.InvocationParams(args=args, plugins=plugins, dir=Path.cwd()))
        return made

    _replace(config, "get_config", take)


def finish_configuring(config: Any) -> None:
    config._do_configure()


def add_fixtures(session: Any, module: Any) -> None:
    """Offer a module's fixtures to every test, without registering its hooks."""
    session._fixturemanager.parsefactories(holder=module, node=session)


def fixtures_used_by(item: Any) -> list[Any]:
    return list(item._request._fixture_defs.values())


def skip_failure_report(item: Any) -> None:
    """Spare pytest its own account of a failure, which reads every source file on the stack."""
    _replace(item, "_repr_failure_py", lambda *args, **options: "")


def rewrite_asserts(module: Any, source: bytes, path: str, config: Any) -> None:
    from _pytest.assertion import rewrite

    rewrite.rewrite_asserts(module, source, path, config)


def supply_rewritten_code(code_for: Callable[[str], Any]) -> None:
    """Take the place of pytest's cache of bytecode. Given None, pytest compiles the file itself."""
    from _pytest.assertion import rewrite

    _replace(rewrite, "_read_pyc", lambda source, *_: code_for(str(source)))


# flake8, started once. Its public API can only print what it finds.

def flake8_with(arguments: list[str]) -> Callable[[str, int], list[tuple[int, int, str, str]]]:
    """Return what gives the line, column, code and text of each fault in a file."""
    from flake8.checker import FileChecker
    from flake8.options.parse_args import parse_args
    from flake8.style_guide import Decision, DecisionEngine

    plugins, options = parse_args(arguments)
    selection = DecisionEngine(options)

    def faults_in(file: str, max_line_length: int) -> list[tuple[int, int, str, str]]:
        options.max_line_length = max_line_length
        checker = FileChecker(filename=file, plugins=plugins.checkers, options=options)
        return [(line, column + 1, code, text) for code, line, column, text, _
                in checker.run_checks()[1] if selection.decision_for(code) is Decision.Selected]

    return faults_in


# coverage.py's tracer and analysis, without its database in between.

def skip_collectors_origin() -> None:
    """It is only for debugging, and to find it takes a tenth of the test runner's start."""
    from coverage import collector

    _replace(collector, "short_stack", str)


def collector_of(coverage: Any, path_to_trace: Callable[[str], str | None], store: Any,
                 tracer_mixin: type) -> Any:
    """Return a started Coverage's collector, set to trace other files and to report to `store`."""
    from coverage.disposition import disposition_init

    collector = coverage._collector

    def should_trace(filename: str, _: Any) -> Any:
        disposition = disposition_init(collector.core.file_disposition_class, filename)
        disposition.source_filename = path_to_trace(filename)
        disposition.trace = bool(disposition.source_filename)
        return disposition

    _replace(collector, "should_trace", should_trace)
    _replace(collector, "covdata", store)
    _replace(collector.core, "tracer_class", _tracer_class(tracer_mixin))
    collector.reset()
    return collector


def _tracer_class(mixin: type) -> type:
    from coverage.tracer import CTracer

    return type("Tracer", (mixin, CTracer), {})


def analyze(coverage: Any, path: str, store: Any) -> Any:
    """Return what coverage.py's reports are made from."""
    from coverage.python import PythonFileReporter
    from coverage.results import analysis_from_file_reporter

    return analysis_from_file_reporter(store, 0, PythonFileReporter(path, coverage), path)
