"""How long the pictures of large results take over HTTP, and how large they are."""

from benchmarks.measuring import best_time, print_header, print_row
from benchmarks.serving import WAIT, as_csv, serving
from benchmarks.tables import generated, repeated

CASES = [
    ("clusterings", "2,000,000 rows", lambda: repeated(2_000_000, 5000), ["dendrogram.svg", "report.html"]),
    ("variable-clusterings", "1,000 variables", lambda: generated(500, 1000, 5, classes=6), ["report.html"]),
    ("segmentations", "200,000 rows by 20", lambda: generated(200_000, 20, 5, classes=6), ["report.html"]),
]


def main() -> None:
    print_header("Result", "Download", "Seconds", "kB")
    with serving(workers=2) as server:
        for kind, title, table, downloads in CASES:
            reply = server.client.post(
                f"/v1/{kind}", content=as_csv(table()), headers=WAIT
            ).raise_for_status()
            for name in downloads:
                address = f"{reply.headers['content-location']}/{name}"
                size = len(server.client.get(address).raise_for_status().content)
                seconds = best_time(lambda address=address: server.client.get(address))
                print_row(f"`{kind}`, {title}", f"`{name}`", f"{seconds:.2f}", f"{size / 1000:.0f}")
