from catclust_service.jobs.placement import Machine, place
from catclust_service.store.records import Job

GB = 10**9


def job(id, tenant="ann", memory=GB, seconds=60, machine=None):
    return Job(id=id, tenant=tenant, kind="clusterings", memory=memory, seconds=seconds, machine=machine)


def started(waiting, running=(), machines=(("m", 4, 4 * GB),), shared=False):
    placed = place(waiting, list(running), [Machine(*machine) for machine in machines], shared)
    return [f"{each.id}@{each.machine}" for each in placed]


def test_long_jobs_leave_a_worker_and_quick_ones_need_no_budget():
    waiting = [
        job("a", memory=2 * GB),
        job("b"),
        job("c"),
        job("d", memory=0),
        job("e", memory=GB // 4, seconds=0),
    ]
    assert started(waiting) == ["a@m", "b@m", "c@m", "e@m"]


def test_smaller_jobs_do_not_overtake_one_that_waits_for_memory():
    assert started([job("large", memory=4 * GB), job("small")], [job("first", machine="m")]) == []


def test_tenants_take_turns_and_none_takes_every_worker():
    flood = [job(id) for id in "abcd"]
    assert started(flood, shared=True) == ["a@m", "b@m"]
    assert started([*flood, job("z", "bob")], shared=True) == ["a@m", "z@m", "b@m"]


def test_jobs_spread_over_the_machines_that_they_fit():
    machines = [("small", 3, 2 * GB), ("large", 3, 8 * GB)]
    waiting = [job("a", memory=3 * GB), job("b", memory=3 * GB), job("c"), job("d", memory=2 * GB)]
    assert started(waiting, machines=machines) == ["a@large", "b@large", "c@small"]
