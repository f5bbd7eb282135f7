"""The parts of the store, opened together."""

from pathlib import Path

from sqlalchemy import URL, make_url

from catclust_service.settings import Settings
from catclust_service.store.catalog import Datasets, Jobs
from catclust_service.store.database import Database
from catclust_service.store.files import Files, remove
from catclust_service.store.queue import Queue
from catclust_service.store.records import Job, StoredDataset


class Store:
    def __init__(self, settings: Settings) -> None:
        self.files = Files(settings.data_dir.resolve(), settings.min_free_bytes)
        self.files.open()
        url = settings.database_url
        embedded = URL.create("sqlite", database=str(self.files.root / "catclust.db"))
        self.database = Database(make_url(url.get_secret_value()) if url else embedded)
        try:
            self.database.migrate(if_new=self._refuse_strange_files)
        except BaseException:
            self.close()
            raise
        self.datasets = Datasets(self.database, self.files, settings)
        self.jobs = Jobs(self.database, self.files, settings)
        self.queue = Queue(self.database, settings.lease_seconds)

    def dataset_folder(self, dataset: StoredDataset) -> Path:
        return self.files.dataset(dataset.id) / dataset.revision

    def output_folder(self, job: Job) -> Path:
        return self.files.output(job.public_id, job.attempt, job.chunk)

    def tidy(self, job_id: str) -> None:
        """Once a job is over, remove all its files but the result."""
        job, folder = self.queue.get(job_id), self.files.job(job_id)
        if job is None or job.state in ("failed", "cancelled"):
            remove(folder)
        elif job.state == "succeeded" and job.attempt:
            for part in set(folder.glob("*")) - {self.output_folder(job)}:
                remove(part)

    def close(self) -> None:
        self.database.engine.dispose()

    def _refuse_strange_files(self) -> None:
        """Housekeeping would take another database's files for abandoned ones, and remove them."""
        if self.files.holds_data():
            raise ValueError(
                f"{self.files.root} holds datasets or jobs, but the database is empty. Set "
                "CATCLUST_DATABASE_URL to the one that belongs to it, or choose an empty CATCLUST_DATA_DIR."
            )
