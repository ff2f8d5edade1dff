"""A server that only its own user's browser can use.

It listens on the loopback address. Every path starts with a random token, and a request that comes
by another name or from another site's page is refused.
"""

import logging
import secrets
import socket
from collections.abc import Callable
from pathlib import Path

import flask
from werkzeug.exceptions import HTTPException
from werkzeug.serving import make_server

from grader.errors import UsageError, describe_failure

REQUESTS = Path(__file__).with_name("templates") / "requests.js"
"""The script with which a page asks the server."""
_ADDRESS = "127.0.0.1"
_MOST_BYTES = 2**20
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


def serve(pages: flask.Blueprint, port: int, announce: Callable[[str], None]) -> None:
    """Until it is interrupted. `announce` gets the address once that can be opened."""
    logging.getLogger("werkzeug").disabled = True  # Its log would show the token again and again.
    try:
        listener = socket.create_server((_ADDRESS, port))
    except (OSError, OverflowError) as error:
        why = getattr(error, "strerror", "there is no such port").partition(" (")[0]
        raise UsageError(
            f"Port {port} cannot be used ({why}). Leave out --port, or choose another."
        ) from None
    with listener:
        port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
        app = _application(pages, f"{_ADDRESS}:{port}", token)
        server = make_server(_ADDRESS, port, app, threaded=True, fd=listener.fileno())
        announce(f"http://{_ADDRESS}:{port}/{token}/")
        server.serve_forever()


def _application(pages: flask.Blueprint, host: str, token: str) -> flask.Flask:
    app = flask.Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = _MOST_BYTES
    app.register_blueprint(pages, url_prefix=f"/{token}")

    @app.before_request
    def refuse_strangers() -> None:
        request = flask.request
        given = request.path.removeprefix("/").partition("/")[0].encode(errors="replace")
        is_ours = request.headers.get("Host") == host and secrets.compare_digest(
            given, token.encode()
        )
        if not is_ours or request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            flask.abort(
                403, "Open the whole address that the command printed. It is new each time."
            )

    @app.after_request
    def add_headers(response: flask.Response) -> flask.Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(Exception)
    def explain(error: Exception) -> flask.Response:
        if isinstance(error, HTTPException):
            text, status = error.description, error.code
        elif isinstance(error, UsageError):
            text, status = str(error), 400
        else:
            text, status = describe_failure(error), 500
        return flask.Response(str(text).encode(errors="replace"), status, mimetype="text/plain")

    return app
