"""Removes what has passed its retention period, and the files that a killed process left behind."""

import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from catclust_service.logs import log
from catclust_service.problems import Problem
from catclust_service.settings import Settings
from catclust_service.store.catalog import Catalog
from catclust_service.store.files import age_seconds, is_id, remove
from catclust_service.store.store import Store

ABANDONED_SECONDS = 3600
"""Until then, a file with no row may belong to a request that another replica is still serving."""


class Housekeeper:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store, self._settings = store, settings
        self._patience = ABANDONED_SECONDS + 2 * settings.max_read_seconds
        self._next_sweep = 0.0

    def keep_house(self) -> None:
        self._store.files.keep_reserve()
        if days := self._settings.retention_days:
            for catalog in (self._store.datasets, self._store.jobs):
                for tenant, id in catalog.expired(time.time() - days * 86_400):
                    with suppress(Problem):
                        catalog.delete(tenant, id)
                        log(f"{catalog.noun} expired", **{f"{catalog.noun}_id": id})
        if time.monotonic() >= self._next_sweep:
            self.sweep()
            self._next_sweep = time.monotonic() + ABANDONED_SECONDS

    def sweep(self) -> None:
        store = self._store
        for path in self._old(store.files.root / "uploads"):
            remove(path)
        for id in self._known(store.jobs):
            if len(list(store.files.job(id).glob("*/"))) > 1 or store.files.job_input(id).exists():
                store.tidy(id)
        for id in self._known(store.datasets):
            revisions = self._old(store.files.dataset(id))
            current = (
                store.datasets.revision(id) if len(list(store.files.dataset(id).glob("*"))) > 1 else None
            )
            for path in revisions if current else ():
                if path.name != current:
                    remove(path)

    def _known(self, catalog: Catalog[Any]) -> list[str]:
        """The ids of the old folders that have a row. The others are removed."""
        folders, known = self._old(self._store.files.root / catalog.table.name), set()
        for start in range(0, len(folders), 500):
            known |= catalog.known([folder.name for folder in folders[start : start + 500]])
        for folder in folders:
            if folder.name not in known:
                log("abandoned files removed", **{f"{catalog.noun}_id": folder.name})
                remove(folder)
        return sorted(known)

    def _old(self, folder: Path) -> list[Path]:
        return [
            path for path in folder.glob("*") if is_id(path.name) and age_seconds(path.name) > self._patience
        ]
