"""All that runs behind the routes of one API process, started and stopped together."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from catclust_service.jobs.dispatcher import Dispatcher, LocalRunner, Runner
from catclust_service.jobs.housekeeping import Housekeeper
from catclust_service.jobs.intake import Intake
from catclust_service.jobs.pool import Pool
from catclust_service.jobs.routine import Routine
from catclust_service.jobs.supervisor import Supervisor
from catclust_service.jobs.webhooks import Webhooks
from catclust_service.settings import Settings
from catclust_service.store.store import Store

POLL_SECONDS = 0.25
"""For what other replicas do. A change made by this process wakes whoever waits for it."""


class Service:
    def __init__(self, settings: Settings, store: Store, pool: Pool) -> None:
        self.settings = settings
        self.stopping = False
        self._listeners: dict[Callable[[], object], str] = {}
        self.store, self.pool = store, pool
        self.intake = Intake(self.store, self.pool, settings)
        self._runner = self._choose_runner()
        dispatcher = Dispatcher(self.store, self._runner, settings, self.changed)
        self._prompt = [Routine(dispatcher.dispatch, POLL_SECONDS)]
        if settings.webhook_hosts:
            self._prompt.append(Routine(Webhooks(self.store.queue, settings).send_due, POLL_SECONDS))
        retention = (settings.retention_days or 1) * 86_400
        housekeeping = Routine(Housekeeper(self.store, settings).keep_house, min(60, max(retention / 4, 0.5)))
        self._routines = [*self._prompt, housekeeping]
        for routine in self._routines:
            routine.start()

    def changed(self, job_id: str) -> None:
        """Say that a job was added, has moved on or is gone."""
        for routine in self._prompt:
            routine.wake()
        self._tell_listeners(job_id)

    @contextmanager
    def listening(self, job_id: str, listener: Callable[[], object]) -> Iterator[None]:
        self._listeners[listener] = job_id
        try:
            yield
        finally:
            del self._listeners[listener]

    def close(self) -> None:
        self.stopping = True
        for routine in self._routines:
            routine.stop()
        self._runner.close()
        self.pool.close()
        self.store.close()

    def _tell_listeners(self, job_id: str) -> None:
        for listener, awaited in self._listeners.copy().items():
            if awaited == job_id:
                listener()

    def _choose_runner(self) -> Runner:
        if self.settings.scheduler:
            from catclust_service.jobs.cluster import DaskRunner  # Dask is an optional extra.

            return DaskRunner(self.settings.scheduler)
        return LocalRunner(Supervisor(self.store, self.pool, self._tell_listeners), self.pool, self.settings)
