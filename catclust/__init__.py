"""Hierarchical clustering of categorical data."""

from catclust.clustering import cluster, distances, evaluate
from catclust.errors import InputError, LimitError
from catclust.reading import read
from catclust.runtime import running

__all__ = ["InputError", "LimitError", "cluster", "distances", "evaluate", "read", "running"]
