"""Each `bench_<topic>` module times catclust beside a peer in one run and prints a Markdown table."""
