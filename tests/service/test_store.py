"""The store, on SQLite and on PostgreSQL."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from catclust_service.jobs.housekeeping import Housekeeper
from catclust_service.problems import Problem
from catclust_service.settings import Settings
from catclust_service.store.files import new_id
from catclust_service.store.records import Job, StoredDataset
from catclust_service.store.schema import metadata
from catclust_service.store.store import Store

OLD = "0" * 31


@pytest.fixture(params=["sqlite", "postgresql"])
def settings(request, tmp_path):
    url = request.getfixturevalue("postgres").new_database() if request.param == "postgresql" else None
    return Settings(
        data_dir=tmp_path / "odd %name?", database_url=url, max_queued_jobs=5, max_stored_bytes=100
    )


@pytest.fixture
def store(settings):
    with closing(Store(settings)) as opened:
        yield opened


def add(store, **fields):
    return store.jobs.add(Job(**{"id": new_id(), "tenant": "ann", "kind": "clusterings"} | fields))


def at_once(work, times=8):
    with ThreadPoolExecutor(times) as threads:
        return list(threads.map(lambda _: work(), range(times)))


def test_the_migrations_give_the_declared_tables(store):
    with store.database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_of_many_claims_one_wins(store):
    job = add(store)
    assert sum(claim is not None for claim in at_once(lambda: store.queue.claim(job, "m"))) == 1


def test_a_supervisor_that_lost_its_claim_changes_nothing(store):
    queue = store.queue
    first = queue.claim(add(store), "m")
    assert not queue.record_death(first, if_expired=True)
    assert queue.release(first)
    second = queue.claim(queue.get(first.id), "n")
    assert not any([queue.renew(first, 0.5), queue.succeed(first, 1), queue.record_death(first)])
    assert queue.cancel(second)
    assert not queue.succeed(second, 1)
    assert queue.get(first.id).state == "cancelled"


def test_a_job_fails_with_its_third_death(store):
    id = add(store).id
    states = []
    for _ in range(3):
        assert store.queue.record_death(store.queue.claim(store.queue.get(id), "m"))
        states.append(store.queue.get(id).state)
    assert states == ["queued", "queued", "failed"]


def test_a_split_job_is_ready_once_its_chunks_are_done(store):
    queue, job = store.queue, add(store, chunks=6, chunks_left=6)
    later = add(store)
    assert [(each.public_id, each.chunk) for each in queue.ready(3)] == [
        (job.id, 0),
        (later.id, None),
        (job.id, 1),
    ]
    chunks = [queue.claim(chunk, "m") for chunk in queue.chunks_of(job)]
    assert [each.id for each in store.jobs.page("ann", None, 10)] == [later.id, job.id]
    assert queue.claim(job, "m") is None
    assert all(at_once(lambda: queue.succeed(chunks.pop(), 1), 6))
    assert queue.succeed(queue.claim(job, "m"), 1)
    assert queue.chunks_of(job) == []


@pytest.mark.parametrize(("fields", "most"), [({}, 5), ({"size": 30}, 3), ({"idempotency_key": "k"}, 1)])
def test_limits_and_keys_hold_under_concurrent_requests(store, fields, most):
    def try_to_add():
        with suppress(Problem):
            add(store, **fields)

    at_once(try_to_add)
    assert len(store.jobs.page("ann", None, 10)) == most


def test_nothing_expires_without_a_retention_period_and_nothing_unfinished_with_one(store, settings):
    long_ago = time.time() - 3 * 86_400
    old = add(store, state="succeeded", finished_at=long_ago)
    kept = {add(store, created_at=long_ago).id, add(store, state="failed", finished_at=time.time()).id}
    store.datasets.add(
        StoredDataset(id=new_id(), tenant="ann", created_at=long_ago, revision="", n_rows=1, n_columns=1)
    )
    store.files.job(old.id).mkdir()

    Housekeeper(store, settings).keep_house()
    assert len(store.jobs.page("ann", None, 10) + store.datasets.page("ann", None, 10)) == 4
    Housekeeper(store, settings.model_copy(update={"retention_days": 2})).keep_house()
    assert {
        each.id for each in store.jobs.page("ann", None, 10) + store.datasets.page("ann", None, 10)
    } == kept
    assert not store.files.job(old.id).exists()


def test_housekeeping_removes_only_what_a_dead_process_left(store, settings):
    add(store, id=f"{OLD}1", state="succeeded", attempt=2)
    add(store, id=f"{OLD}2")
    add(store, id=f"{OLD}3", state="succeeded")
    store.datasets.add(StoredDataset(id=f"{OLD}4", tenant="ann", revision=f"{OLD}5", n_rows=1, n_columns=1))
    kept = [
        f"jobs/{OLD}1/2",
        f"jobs/{OLD}2/input",
        f"jobs/{OLD}3",
        f"datasets/{OLD}4/{OLD}5",
        f"jobs/{new_id()}",
    ]
    left = [
        f"jobs/{OLD}1/1",
        f"jobs/{OLD}1/input",
        f"jobs/{OLD}6",
        f"datasets/{OLD}4/{OLD}7",
        f"uploads/{OLD}8",
    ]
    for name in kept + left:
        (store.files.root / name).mkdir(parents=True)
        (store.files.root / name / "file").touch()
    Housekeeper(store, settings).sweep()
    assert [name for name in kept + left if (store.files.root / name / "file").exists()] == kept


def test_a_folder_of_another_database_or_a_later_release_is_refused(settings):
    (settings.data_dir / "jobs" / new_id()).mkdir(parents=True)
    for _ in range(2):
        with pytest.raises(ValueError, match="database is empty"):
            Store(settings)
    (settings.data_dir / "FORMAT").write_text("99")
    with pytest.raises(ValueError, match="format 99"):
        Store(settings)
