"""Hierarchical clustering of categorical data."""

from catclust.clustering import cluster, distances, evaluate
from catclust.errors import InputError, LimitError
from catclust.reading import read
from catclust.runtime import running
from catclust.study import compare, experiment, generate

__all__ = [
    "InputError",
    "LimitError",
    "cluster",
    "compare",
    "distances",
    "evaluate",
    "experiment",
    "generate",
    "read",
    "running",
]
