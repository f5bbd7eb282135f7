"""Exact trees of 100,000 and 250,000 distinct rows over HTTP, beside the peer on 30,000."""

from benchmarks.bench_requests import PATH, peer_cost, print_cost, print_cost_header
from benchmarks.measuring import in_fresh_process
from benchmarks.serving import as_csv, cost_of, serving
from benchmarks.tables import generated


def main() -> None:
    seconds, megabytes = in_fresh_process(peer_cost, generated(30_000, 20, 5, classes=6), 1)
    with serving() as server:
        print_cost_header()
        for kind, classes in (("clear clusters", 6), ("noise", 0)):
            smaller = cost_of(server, PATH, as_csv(generated(100_000, 20, 5, classes)))
            print_cost(
                f"100,000 by 20, {kind}", smaller, f"peer on 30,000: {seconds:.1f} s, {megabytes:,.0f} MB"
            )
            larger = cost_of(server, PATH, as_csv(generated(250_000, 20, 5, classes)))
            print_cost(
                f"250,000 by 20, {kind}", larger, f"{larger.seconds / smaller.seconds:.1f} times the above"
            )
