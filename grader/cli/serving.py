"""What `grade serve` and `grade review` share."""

import contextlib
import threading
import webbrowser
from argparse import Namespace

import flask

from grader.cli import collect_garbage_from_now, console
from grader.web.server import serve


def until_interrupted(pages: flask.Blueprint, options: Namespace, advice: str) -> None:
    def announce(address: str) -> None:
        console.say(f"{address}\n{advice} Press Ctrl+C to end.")
        if not options.no_browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    collect_garbage_from_now()
    with contextlib.suppress(KeyboardInterrupt):
        serve(pages, options.port, announce)
