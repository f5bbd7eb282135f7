"""Whole `POST /v1/clusterings` requests (CSV in; tree, 9 cuts and criteria out) beside their baselines."""

import statistics
import timeit
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import orjson
import polars as pl

import catclust
from benchmarks.measuring import best_time, in_fresh_process, peak_megabytes, print_header, print_row
from benchmarks.serving import as_csv, cost_of, post, serving
from benchmarks.tables import as_codes, generated, peer_seconds, repeated, survey

PATH = "/v1/clusterings"


def peer_cost(codes, repeats: int) -> tuple[float, float]:
    return peer_seconds(codes, repeats=repeats)["average"], peak_megabytes()


def print_cost(title: str, cost, baseline: str) -> None:
    memory = f"{cost.worker_megabytes:,.0f} MB", f"{cost.estimate_megabytes:,.0f} MB"
    print_row(title, f"{cost.seconds:.3g} s", *memory, baseline)


def print_cost_header() -> None:
    print_header("Request", "Time", "Worker's peak", "Estimate", "Beside")


def main() -> None:
    with serving() as server:
        print_cost_header()
        for rows in (5_000, 20_000):
            name, frame = survey(rows)
            seconds, megabytes = in_fresh_process(peer_cost, as_codes(frame), 2)
            cost = cost_of(server, PATH, as_csv(frame), repeats=5)
            beside = f"peer {seconds:.2f} s, {megabytes:,.0f} MB: {seconds / cost.seconds:.1f} times faster"
            print_cost(f"{name}, {rows:,} rows", cost, beside)
        _mostly_repeated(server)
        _small(server)
        _two_at_once(server)


def _mostly_repeated(server) -> None:
    body = as_csv(repeated(2_000_000, 5_000))
    cost = cost_of(server, PATH, body, repeats=3)
    reading = best_time(partial(pl.read_csv, body, infer_schema=False))
    result = catclust.cluster(body)
    arrays = [result.tree.matrix, result.tree.leaves, *(cut.memberships for cut in result.cuts)]
    writing = best_time(partial(orjson.dumps, arrays, option=orjson.OPT_SERIALIZE_NUMPY))
    beside = f"Polars reads the CSV in {reading:.2f} s; orjson writes the reply in {writing:.2f} s"
    print_cost("2,000,000 rows by 20, 5,000 distinct", cost, beside)


def _small(server) -> None:
    body = as_csv(generated(500, 10, 4, classes=4))
    calls = (
        partial(post, server, PATH, body),
        partial(catclust.cluster, body),
        partial(server.client.get, "/healthz"),
    )
    request, library, trip = (statistics.median(timeit.repeat(call, number=1, repeat=200)) for call in calls)
    print(
        f"\n500 rows by 10: {1e3 * request:.1f} ms over HTTP and {1e3 * library:.1f} ms in the library, "
        f"a gap of {(request - library) / trip:.0f} `/healthz` round trips of {1e3 * trip:.2f} ms."
    )


def _two_at_once(server) -> None:
    send = partial(post, server, PATH)
    bodies = [as_csv(generated(30_000, 20, 5, classes=6, seed=seed)) for seed in (1, 2)]
    in_turn = best_time(lambda: list(map(send, bodies)), 2)
    with ThreadPoolExecutor(2) as pool:
        together = best_time(lambda: list(pool.map(send, bodies)), 2)
    print(f"Two jobs of 30,000 rows: {together:.2f} s at once, {in_turn:.2f} s one after the other.")
