"""Run every benchmark, or the topics named: `python -m benchmarks trees reading`."""

import importlib
import pkgutil
import sys
from pathlib import Path

from catclust.errors import unknown_name

if __name__ == "__main__":
    modules = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
    topics = [name.removeprefix("bench_") for name in modules if name.startswith("bench_")]
    for topic in sys.argv[1:] or topics:
        if topic not in topics:
            sys.exit(str(unknown_name("benchmark", topic, topics)))
        print(f"\n## {topic}", flush=True)
        importlib.import_module(f"benchmarks.bench_{topic}").main()
