"""Serves the class page with marking switched on, to whoever has its secret address."""
import secrets
import signal
import webbrowser
from contextlib import closing, suppress
from pathlib import Path
from threading import Thread
from typing import Any

import msgspec
from flask import Blueprint, Flask, Response, abort, request, send_from_directory
from werkzeug.exceptions import HTTPException

from grader.errors import UsageError, describe
from grader.gradebook.comments import comments_in
from grader.gradebook.decisions import Undo
from grader.gradebook.folder import ESSAYS, GRADEBOOK, OPENER, UPLOADS, Folder
from grader.gradebook.store import BusyError
from grader.review.marking import AnyForm, ConflictError, student_named
from grader.review.overview import class_page
from grader.review.panel import panel_of
from grader.review.session import Session
from grader.web.serving import HOST, is_from_another_site, listen_locally

MAX_REQUEST_BYTES = 1_000_000
HEADERS = {"Content-Security-Policy": "frame-ancestors 'none'",  # The page itself has the rest.
           "Cross-Origin-Resource-Policy": "same-origin", "X-Content-Type-Options": "nosniff",
           "Referrer-Policy": "same-origin", "Cache-Control": "no-store"}
FORMS = msgspec.json.Decoder(AnyForm)
STATUSES = {ConflictError: 409, BusyError: 503, UsageError: 400, msgspec.DecodeError: 400}


def serve(path: Path, port: int, opens_browser: bool) -> None:
    folder, token = Folder(path), secrets.token_urlsafe(24)
    with closing(Session(folder)) as session:
        server = listen_locally(create_app(session, token), port)
        address = f"http://{HOST}:{server.port}/{token}/"
        folder.write(OPENER, f'<meta http-equiv="refresh" content="0;{address}">'.encode())
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            print(f"Review at {address}\nKeep this address to yourself. Each decision is saved at "
                  "once. Ctrl-C stops.", flush=True)
            if opens_browser:  # Through a file, as other users can read a browser's command line.
                Thread(target=webbrowser.open, args=[(path.resolve() / OPENER).as_uri()],
                       daemon=True).start()
            Thread(target=server.serve_forever, daemon=True).start()
            session.write_in_pauses()
        folder.remove(OPENER)


def create_app(session: Session, token: str) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    app.register_blueprint(_routes(session), url_prefix=f"/{token}")
    app.register_error_handler(Exception, _explain)

    @app.before_request
    def refuse_strangers() -> None:
        given = request.path.split("/")[1].encode(errors="replace")
        if is_from_another_site() or not secrets.compare_digest(given, token.encode()):
            abort(403, "Open the address that `slm review` printed. Each start has a new one.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    return app


def _routes(session: Session) -> Blueprint:
    routes, top = Blueprint("review", __name__), session.folder.path.resolve()

    @routes.get("/")
    def page() -> bytes:
        with session.turn() as gradebook:
            return b"".join(class_page(gradebook, [*gradebook.notices, *session.notices]))

    @routes.get("/panel")
    def panel() -> bytes:
        with session.turn() as gradebook:
            student = student_named(gradebook, request.args["student"])
            return panel_of(gradebook, student, can_mark=True)

    @routes.get("/comments")
    def comments() -> Any:
        with session.turn() as gradebook:
            return msgspec.to_builtins(list(comments_in(gradebook).values()))

    @routes.post("/decisions")
    def decide() -> dict[str, str]:
        form = FORMS.decode(request.get_data())
        with session.turn() as gradebook:
            decisions, remark = form.submit(gradebook)
            session.save(decisions)
        return {"remark": remark,
                "undo": next((each.id for each in decisions if isinstance(each, Undo)), "")}

    @routes.get(f"/<any({', '.join(map(repr, (GRADEBOOK, *UPLOADS)))}):name>")
    def export(name: str) -> Response:
        session.write_now()
        return send_from_directory(top, name, as_attachment=True)

    @routes.get(f"/{ESSAYS}/<name>")
    def document(name: str) -> Response:
        return send_from_directory(top / ESSAYS, name, as_attachment=not name.endswith(".pdf"))

    return routes


def _explain(error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return Response(error.description, error.code, mimetype="text/plain")
    status = next((status for kind, status in STATUSES.items() if isinstance(error, kind)), 500)
    return Response(describe(error) if status == 500 else str(error), status, mimetype="text/plain")
