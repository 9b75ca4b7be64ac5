"""Serves a page to this machine alone."""
import errno
import logging
import socket

from flask import Flask, request
from werkzeug.serving import BaseWSGIServer, make_server

from grader.errors import UsageError

HOST = "127.0.0.1"


def listen_locally(app: Flask, port: int) -> BaseWSGIServer:
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        cause = "is in use" if error.errno == errno.EADDRINUSE else "cannot be opened"
        raise UsageError(f"Port {port} {cause}. Use --port 0 for any free one.") from None
    with listener:
        return make_server(HOST, listener.getsockname()[1], app, threaded=True,
                           fd=listener.fileno())


def is_from_another_site() -> bool:
    """Host shows a name that has been pointed at this machine, and Origin shows another page."""
    own = f"http://{request.host}"
    return (request.host.partition(":")[0] not in (HOST, "localhost")
            or request.headers.get("Origin", own) != own)
