"""The parts of the store, opened together."""

from pathlib import Path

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
        self.database = Database(
            url.get_secret_value() if url else f"sqlite:///{self.files.root}/catclust.db"
        )
        self.database.migrate()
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
        elif job.state == "succeeded":
            for part in set(folder.glob("*")) - {self.output_folder(job)}:
                remove(part)

    def close(self) -> None:
        self.database.engine.dispose()
