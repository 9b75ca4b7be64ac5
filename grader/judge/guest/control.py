"""Readies a sandbox for checks that run apart, and gives each of them a fresh start."""
# Once it is confined, a sandbox cannot read the grader.
from grader.judge.guest import encoding, interface, program  # noqa: F401
from grader.link.guest_end import GuestLink
from grader.sandbox.guest import server
from grader.sandbox.guest.messages import Ran

_links: list[GuestLink] = []


def connect() -> None:
    sandbox = server.current()
    _links.append(GuestLink(sandbox.folder, sandbox.console, sandbox.named_observers))
    sandbox.serve = _links[0].serve


def refresh() -> bool:
    """Make the student's code forget all that has happened. False: only a new process will do."""
    sandbox = server.current()
    sandbox.console.install()
    is_clean = sandbox.snapshot.restore()
    _links[0].forget_names()
    return is_clean


def start_tracing() -> None:
    server.current().tracer.start()


def stop_tracing() -> list[Ran]:
    return server.current().tracer.stop()
