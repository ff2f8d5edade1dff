"""Runs the local web server for `grade serve` and `grade review`."""

import contextlib
import threading
import webbrowser
from argparse import Namespace

import flask

from grader.cli import console, enable_garbage_collection
from grader.web.server import serve


def serve_until_interrupted(pages: flask.Blueprint, options: Namespace, advice: str) -> None:
    """Serve the pages until the user presses Ctrl+C.

    Once the server is ready, print its address and `advice`, a sentence on what to do there. Then
    open a browser, unless `--no-browser` was given.
    """

    def on_ready(address: str) -> None:
        console.print_text(f"{address}\n{advice} Press Ctrl+C to end.")
        if not options.no_browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    enable_garbage_collection()
    with contextlib.suppress(KeyboardInterrupt):
        serve(pages, options.port, on_ready)
