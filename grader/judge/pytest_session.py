"""pytest, started once and left open, so that no submission pays for its start-up."""
import os
from collections.abc import Sequence

import pytest

from grader import private_names

UNUSED_PLUGINS = ["cacheprovider", "debugging", "doctest", "faulthandler", "junitxml", "pastebin",
                  "setuponly", "setupplan", "stepwise", "terminal", "terminalprogress",
                  "threadexception", "unraisableexception"]


def configure(options: Sequence[str], without: Sequence[str] = ()) -> pytest.Config:
    """Load pytest's plugins. It reads nobody's configuration."""
    os.environ.pop("PYTEST_PLUGINS", None)
    config = pytest.Config.fromdictargs({}, [
        "-c", os.devnull, "--noconftest", "--disable-plugin-autoload", *options,
        *(f"-pno:{name}" for name in (*UNUSED_PLUGINS, *without))])
    vars(config.option).update(usepdb=False, trace=False)  # Its unittest support asks for them.
    private_names.finish_configuring(config)
    return config


def start_session(config: pytest.Config) -> pytest.Session:
    """Take a session as far as the point where it would collect."""
    session = pytest.Session.from_config(config)
    config.hook.pytest_sessionstart(session=session)
    return session
