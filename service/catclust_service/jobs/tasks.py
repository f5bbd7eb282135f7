"""What a worker does for an analysis. Arguments and outcomes cross a pipe; the database is not used here."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson
from pydantic import BaseModel

from catclust.reading import Dataset, ReadOptions, checked
from catclust.reading.cells import NumberCells
from catclust_service.analyses.interface import Analysis, Plan, Request, Run, Stored
from catclust_service.analyses.registry import analyses
from catclust_service.analyses.results import to_json, write_json
from catclust_service.jobs.bodies import Body, Submission, open_body
from catclust_service.jobs.dataset_tasks import TABLE
from catclust_service.jobs.gauge import Gauge
from catclust_service.jobs.options import request_model
from catclust_service.jobs.webhook_targets import check_webhook
from catclust_service.problems import Problem, not_found, size_text
from catclust_service.store import files
from catclust_service.store.records import QUICK_SECONDS

OPTIONS = "options.json"
MOST_PIPED = 1_000_000
"""A result up to this size comes back through the pipe, which saves reading its file."""


@dataclass(frozen=True)
class Order:
    """A request for an analysis, with the terms on which it may be accepted."""

    kind: str
    id: str
    body: Body
    files: files.Files
    resting_memory: int
    most_memory: int
    memory_at_hand: int
    """What it may take if it runs at once; 0 if it must be queued."""
    webhook_hosts: str
    parent: Path | None = None
    dataset: Path | None = None


@dataclass(frozen=True)
class Receipt:
    """An accepted request. Its result, or else its input, is on disk."""

    memory: int
    seconds: float
    chunks: int
    size: int
    finished: bool
    result: bytes | None
    webhook_url: str | None
    fingerprint: str | None


def accept(order: Order) -> Receipt | str:
    """Read and check a request, then run it if it is quick, or else store its input.

    Returns an id instead when the request names a dataset that the caller has yet to look up.
    """
    analysis, model, gauge = analyses()[order.kind], request_model(order.kind), Gauge()
    submission = open_body(order.body, model, analysis.takes_table)
    options: Any = checked(model, submission.options)
    if options.webhook_url is not None:
        check_webhook(options.webhook_url, order.webhook_hosts)
    dataset = None
    if analysis.takes_table and options.dataset_id is not None:
        _refuse_second_table(submission)
        if order.dataset is None:
            return str(options.dataset_id)
        dataset = Dataset.load(order.dataset / TABLE)
    elif analysis.takes_table:
        dataset = submission.read_table(options, order.body.limits)
    elif submission.source is not None:
        raise Problem("invalid_multipart", "This analysis takes no file.")

    plan = _plan(analysis, options, dataset, order.parent)
    held = _bytes_held(dataset)
    needed = int(plan.memory) + 2 * held  # The dataset, and its encoded copy.
    memory = order.resting_memory + needed
    if memory > order.most_memory:
        raise Problem(
            "memory_limit",
            f"This analysis needs about {size_text(memory)} of memory; "
            f"the limit is {size_text(order.most_memory)} (CATCLUST_MAX_JOB_MEMORY).",
        )
    at_once = not plan.chunks and plan.seconds <= QUICK_SECONDS and needed < order.memory_at_hand
    growth = int(plan.memory) + (0 if at_once else held)  # A queued job loads the dataset again.
    memory = min(gauge.expected_peak(growth, order.resting_memory), order.most_memory)
    folder = order.files.output(order.id, 0) if at_once else order.files.job_input(order.id)
    folder.mkdir(parents=True)
    result = None
    if at_once:
        result = _write_result(plan, Run(folder), order.id, options)
    else:
        (folder / OPTIONS).write_bytes(orjson.dumps(submission.options))
        if order.dataset:
            files.share(order.dataset / TABLE, folder / TABLE)
        elif dataset:
            dataset.save(folder / TABLE)
        if analysis.below and order.parent:
            for name in analysis.below.files:
                files.share(order.parent / name, folder / name)
    size = files.seal(folder)
    seconds, chunks = float(plan.seconds), int(plan.chunks)
    return Receipt(
        memory, seconds, chunks, size, at_once, result, options.webhook_url, submission.fingerprint
    )


def fingerprint(kind: str, body: Body) -> str | None:
    return open_body(body, request_model(kind), analyses()[kind].takes_table).fingerprint


def run(kind: str, id: str, given: Path, output: Path, chunk: int | None, chunks: list[Path]) -> int:
    """One attempt at a queued job, or at one of its chunks. Returns the bytes stored."""
    try:
        return _run(kind, id, given, output, chunk, chunks)
    except FileNotFoundError:
        if (given / OPTIONS).exists() and output.exists():
            raise
        raise Problem("files_removed", "The job's files were removed while it ran.") from None


def _run(kind: str, id: str, given: Path, output: Path, chunk: int | None, chunks: list[Path]) -> int:
    analysis = analyses()[kind]
    options = checked(request_model(kind), orjson.loads((given / OPTIONS).read_bytes()))
    dataset = Dataset.load(given / TABLE) if analysis.takes_table else None
    plan = _plan(analysis, options, dataset, given if analysis.below else None)
    output.mkdir()
    if chunk is not None and plan.run_chunk:
        (output / files.RESULT).write_bytes(to_json(plan.run_chunk(chunk)))
    else:
        outcomes = [orjson.loads((folder / files.RESULT).read_bytes()) for folder in chunks]
        _write_result(plan, Run(output, outcomes), id, options)
    return files.seal(output)


def download(kind: str, path: str, folder: Path, options: BaseModel) -> bytes:
    make = next(each.make for each in analyses()[kind].downloads if each.path == path and each.make)
    try:
        made = make(Stored(folder), options)
    except FileNotFoundError:
        if folder.exists():
            raise
        raise not_found("result") from None
    return made.encode() if isinstance(made, str) else made


def _plan(analysis: Analysis[Any], options: BaseModel, dataset: Dataset | None, parent: Path | None) -> Plan:
    """The analysis sees only the options that it declared."""
    own = {name: getattr(options, name) for name in analysis.options.model_fields}
    declared = analysis.options.model_construct(options.model_fields_set & set(own), **own)
    return analysis.plan(Request(declared, dataset, parent))


def _write_result(plan: Plan, given: Run, id: str, options: BaseModel) -> bytes | None:
    fields = dict(plan.run(given))
    applied = options.model_dump(mode="json", exclude={"webhook_url"}) | fields.pop("options", {})
    path = given.folder / files.RESULT
    with path.open("wb") as file:
        write_json(file, {"id": id, "options": applied, **fields})
    return path.read_bytes() if path.stat().st_size <= MOST_PIPED else None


def _refuse_second_table(submission: Submission) -> None:
    if submission.source is not None:
        raise Problem("two_tables", "The request has both a table and `dataset_id`. Give one of them.")
    for name in ReadOptions.model_fields:
        if submission.options.get(name) is not None:
            raise Problem(
                "invalid_option", f"`{name}` applies when a file is read; this dataset has been read."
            )


def _bytes_held(dataset: Dataset | None) -> int:
    return sum(
        cells.values.nbytes
        if isinstance(cells, NumberCells)
        else cells.codes.nbytes + int(cells.texts.estimated_size())
        for cells in (column.cells for column in (dataset.columns if dataset else ()))
    )
