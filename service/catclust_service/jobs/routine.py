"""A duty that a thread of its own does at intervals, and at once when woken."""

import threading
from collections.abc import Callable

from catclust_service.logs import log_error
from catclust_service.problems import Problem


class Routine:
    def __init__(self, duty: Callable[[], None], seconds: float) -> None:
        self._duty, self._seconds = duty, seconds
        self._woken = threading.Event()
        self._stopped = False
        self._thread = threading.Thread(target=self._repeat, name=duty.__name__, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        self._stopped = True
        self.wake()
        self._thread.join(2)

    def _repeat(self) -> None:
        while not self._stopped:
            self._woken.clear()
            try:
                self._duty()
            except Problem:
                pass  # The store has logged its outage.
            except Exception as error:
                log_error(f"{self._thread.name} failed", error)
            self._woken.wait(self._seconds)
