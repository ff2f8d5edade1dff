"""Repeats tasks in background threads for as long as a server runs."""

import threading
from collections.abc import Callable


class BackgroundTasks:
    """A set of repeating tasks that are stopped together. Each runs in its own daemon thread."""

    def __init__(self) -> None:
        self._stopped = threading.Event()

    def repeat(self, task: Callable[[], None], pause_seconds: float) -> None:
        """Call `task` again and again until `stop` is called, with a pause before each call."""

        def loop() -> None:
            while not self._stopped.wait(pause_seconds):
                task()

        threading.Thread(target=loop, daemon=True).start()

    def stop(self) -> None:
        """Start no more calls. This does not wait for a call that is already running."""
        self._stopped.set()

    @property
    def is_stopped(self) -> bool:
        return self._stopped.is_set()
