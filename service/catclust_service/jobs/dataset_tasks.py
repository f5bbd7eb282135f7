"""What a worker does for a dataset: read, generate or correct it, and store it with its codebook."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from catclust.reading import Corrections, Dataset, ReadOptions, checked, codebook, correct
from catclust_service.analyses.registry import generators
from catclust_service.jobs.bodies import Body, open_body
from catclust_service.store import files

TABLE = "dataset.zip"


@dataclass(frozen=True)
class Saved:
    n_rows: int
    n_columns: int
    size: int
    fingerprint: str | None


def create(body: Body, folder: Path) -> Saved:
    submission = open_body(body, ReadOptions)
    dataset = submission.read_table(checked(ReadOptions, submission.options), body.limits)
    return _save(dataset, folder, submission.fingerprint)


def generate(name: str, body: Body, folder: Path) -> Saved:
    generator = generators()[name]
    submission = open_body(body, generator.options, takes_table=False)
    dataset = generator.make(checked(generator.options, submission.options))
    body.limits.check_shape(dataset.n_rows, len(dataset.names))
    return _save(dataset, folder, submission.fingerprint)


def revise(old: Path, body: Body, folder: Path) -> Saved:
    corrections = checked(Corrections, open_body(body, Corrections, takes_table=False).options)
    return _save(correct(Dataset.load(old / TABLE), corrections), folder, None)


def _save(dataset: Dataset, folder: Path, fingerprint: str | None) -> Saved:
    described: BaseModel = codebook(dataset)
    folder.mkdir(parents=True)
    dataset.save(folder / TABLE)
    (folder / files.CODEBOOK).write_bytes(described.model_dump_json().encode())
    return Saved(dataset.n_rows, len(dataset.names), files.seal(folder), fingerprint)
