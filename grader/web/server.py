"""A local HTTP server that only the browser of the user who started it can use.

The server listens on the loopback address, and every path starts with a random token. It refuses a
request that lacks the token, uses another host name, or comes from another site's page.
"""

import logging
import secrets
import socket
from collections.abc import Callable
from pathlib import Path
from typing import Any

import flask
from werkzeug.exceptions import HTTPException
from werkzeug.serving import make_server

from grader.errors import UsageError, describe_failure

REQUESTS = Path(__file__).with_name("templates") / "requests.js"
"""The path of the JavaScript file that a page uses to send requests to the server."""
Json = dict[str, Any]
"""A JSON object. When a route returns one, Flask sends it as the response."""
_ADDRESS = "127.0.0.1"
_MAX_REQUEST_BYTES = 2**20
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


def serve(pages: flask.Blueprint, port: int, on_ready: Callable[[str], None]) -> None:
    """Serve the pages until the process is interrupted. If `port` is 0, use any free port.

    `on_ready` is called with the full URL, including the token, once a browser can open it.
    """
    logging.getLogger("werkzeug").disabled = True  # Each line of its log would show the token.
    try:
        listener = socket.create_server((_ADDRESS, port))
    except (OSError, OverflowError) as error:
        reason = getattr(error, "strerror", "there is no such port").partition(" (")[0]
        raise UsageError(
            f"Port {port} cannot be used ({reason}). Leave out --port, or choose another."
        ) from None
    with listener:
        port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
        app = _make_app(pages, f"{_ADDRESS}:{port}", token)
        server = make_server(_ADDRESS, port, app, threaded=True, fd=listener.fileno())
        on_ready(f"http://{_ADDRESS}:{port}/{token}/")
        server.serve_forever()


def request_body() -> Json:
    """Return the JSON object in the current request. Raise UsageError if it is anything else."""
    body = flask.request.get_json()
    if not isinstance(body, dict):
        raise UsageError("The request is not a JSON object. Reload the page.")
    return body


def request_field(name: str, kind: type) -> Any:
    """Return a field of the request's JSON. Raise UsageError unless it has exactly this type."""
    value = request_body().get(name)
    if type(value) is not kind:
        raise UsageError(f'The request lacks "{name}". Reload the page.')
    return value


def _make_app(pages: flask.Blueprint, host: str, token: str) -> flask.Flask:
    app = flask.Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = _MAX_REQUEST_BYTES
    app.register_blueprint(pages, url_prefix=f"/{token}")

    @app.before_request
    def refuse_strangers() -> None:
        request = flask.request
        first_part = request.path.removeprefix("/").partition("/")[0]
        has_token = secrets.compare_digest(first_part.encode(errors="replace"), token.encode())
        has_our_host = request.headers.get("Host") == host
        has_our_origin = request.headers.get("Origin") in (None, f"http://{host}")
        if not (has_token and has_our_host and has_our_origin):
            flask.abort(
                403, "Open the whole address that the command printed. It is new each time."
            )

    @app.after_request
    def add_headers(response: flask.Response) -> flask.Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(Exception)
    def explain_error(error: Exception) -> flask.Response:
        if isinstance(error, HTTPException):
            text, status = error.description, error.code
        elif isinstance(error, UsageError):
            text, status = str(error), 400
        else:
            text, status = describe_failure(error), 500
        return flask.Response(str(text).encode(errors="replace"), status, mimetype="text/plain")

    return app
