"""A pytest session that stays open, so that pytest starts up once and not once per submission."""
import os
from collections.abc import Sequence

import pytest

UNUSED_PLUGINS = ["cacheprovider", "debugging", "doctest", "faulthandler", "junitxml", "pastebin",
                  "setuponly", "setupplan", "stepwise", "terminal", "terminalprogress",
                  "threadexception", "unraisableexception"]


def open_session(options: Sequence[str], without: Sequence[str] = ()) -> pytest.Session:
    """Start pytest as far as the point where it would collect. It reads nobody's configuration."""
    os.environ.pop("PYTEST_PLUGINS", None)
    config = pytest.Config.fromdictargs({}, [
        "-c", os.devnull, "--noconftest", "--disable-plugin-autoload", *options,
        *(f"-pno:{name}" for name in (*UNUSED_PLUGINS, *without))])
    session = pytest.Session.from_config(config)
    config._do_configure()
    config.hook.pytest_sessionstart(session=session)
    return session
