"""Serves the page and answers its questions, for this machine and for no other site."""
from typing import Any

import msgspec
from flask import Flask, Response, abort, request, send_from_directory
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge
from werkzeug.serving import BaseWSGIServer

from grader.course.settings import MB
from grader.errors import GraderError, UsageError
from grader.explorer.books import Library
from grader.explorer.explorer import Explorer
from grader.explorer.session import CodeError
from grader.explorer.shapes import Question, Typed
from grader.explorer.texts import MAX_MB, TOO_LARGE
from grader.record import plain
from grader.web import SCRIPTS
from grader.web.serving import is_from_another_site, listen_locally

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
                               "img-src 'self'; connect-src 'self'; base-uri 'none'; "
                               "form-action 'none'; frame-ancestors 'none'; "
                               "require-trusted-types-for 'script'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
Reply = tuple[dict[str, str], int]


def listen(explorer: Explorer, port: int) -> BaseWSGIServer:
    return listen_locally(_create_app(explorer), port)


def _create_app(explorer: Explorer) -> Flask:
    app, library = Flask(__name__), Library(explorer.course)
    app.config["MAX_CONTENT_LENGTH"] = MAX_MB * MB
    app.before_request(_refuse_other_sites)
    app.after_request(_add_headers)
    for kind in (UsageError, GraderError, HTTPException, msgspec.DecodeError):
        app.register_error_handler(kind, _explain)

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html" if explorer.has_map else "tokens.html")

    @app.get("/tokens")
    def tokens_page() -> Response:
        return app.send_static_file("tokens.html") if explorer.has_tokens else abort(404)

    @app.get("/web/<name>")
    def shared_script(name: str) -> Response:
        return send_from_directory(SCRIPTS, name)

    @app.get("/api/state")
    def state() -> dict[str, Any]:
        return explorer.state() | {"books": list(library.titles.items())}

    @app.post("/api/texts")
    def add_text() -> dict[str, Any]:
        explorer.loaded.add(plain(request.args.get("name", "A text"), 100), request.get_data())
        return {}

    @app.post("/api/books/<name>")
    def add_book(name: str) -> dict[str, Any]:
        explorer.loaded.add_file(library.fetch(name)[0], library.titles.get(name, name))
        return {}

    @app.put("/api/texts/<text_id>")
    def restore_text(text_id: str) -> dict[str, Any]:
        explorer.loaded.restore(text_id)
        return {}

    @app.delete("/api/texts/<text_id>")
    def remove_text(text_id: str) -> dict[str, Any]:
        explorer.loaded.remove(text_id)
        return {}

    @app.post("/api/<any(growth, suggest, view, write):topic>")
    def answer(topic: str) -> Any:
        question = msgspec.json.decode(request.get_data(), type=Question)
        return msgspec.to_builtins(getattr(explorer, topic)(question))

    @app.post("/api/<any(tokens, attention):topic>")
    def answer_about_tokens(topic: str) -> Any:
        typed = msgspec.json.decode(request.get_data(), type=Typed)
        return msgspec.to_builtins(getattr(explorer, topic)(typed))

    return app


def _refuse_other_sites() -> None:
    if (is_from_another_site()
            or request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")):
        abort(403, "The explorer answers only its own page. Paste its address into the browser.")


def _add_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    if request.path.endswith(".js") and response.status_code == 200:
        response.mimetype = "text/javascript"  # Windows' registry often says text/plain.
    return response


def _explain(error: Exception) -> Reply:
    if isinstance(error, CodeError):
        return {"problem": str(error), "kind": "stub" if error.is_stub else "code"}, 422
    if isinstance(error, RequestEntityTooLarge):
        return {"problem": f"That file is too large. {TOO_LARGE}"}, 413
    if isinstance(error, HTTPException):
        return {"problem": str(error.description)}, error.code or 500
    return {"problem": str(error)}, 500 if isinstance(error, GraderError) else 400
