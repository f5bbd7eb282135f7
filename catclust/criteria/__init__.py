"""Scores for partitions of a table's rows, and the best number of clusters by each."""

from catclust.criteria.rand import adjusted_rand_index
from catclust.criteria.registry import CRITERIA, Criterion, find_criteria
from catclust.criteria.scoring import Values, best_k, reported, score_partitions

__all__ = [
    "CRITERIA",
    "Criterion",
    "Values",
    "adjusted_rand_index",
    "best_k",
    "find_criteria",
    "reported",
    "score_partitions",
]
