"""Hierarchical clustering of categorical data."""

from catclust.clustering import cluster, distances, evaluate
from catclust.errors import InputError, LimitError
from catclust.reading import read
from catclust.runtime import running
from catclust.segments import assign, segment
from catclust.study import compare, experiment, generate
from catclust.variables import cluster_variables

__all__ = [
    "InputError",
    "LimitError",
    "assign",
    "cluster",
    "cluster_variables",
    "compare",
    "distances",
    "evaluate",
    "experiment",
    "generate",
    "read",
    "running",
    "segment",
]
