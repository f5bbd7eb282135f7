"""Dissimilarity measures: each turns a table into per-variable score tables and a link function."""

from catclust.measures.binary import BinaryCoding, coding_of
from catclust.measures.distinct import DistinctRows, distinct_rows
from catclust.measures.registry import MEASURES, Measure, find_measure
from catclust.measures.scores import Link, Scores

__all__ = [
    "MEASURES",
    "BinaryCoding",
    "DistinctRows",
    "Link",
    "Measure",
    "Scores",
    "coding_of",
    "distinct_rows",
    "find_measure",
]
