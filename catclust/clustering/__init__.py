"""The three analyses of rows: a tree with its cuts, the distances alone, and scores for a given partition."""

from catclust.clustering.cuts import Cut, cut_tree
from catclust.clustering.evaluation import Evaluation, evaluate, evaluation_memory
from catclust.clustering.matrix import Distances, distances, distances_memory
from catclust.clustering.trees import Clustering, cluster, clustering_memory
from catclust.clustering.warming import warm_up

__all__ = [
    "Clustering",
    "Cut",
    "Distances",
    "Evaluation",
    "cluster",
    "clustering_memory",
    "cut_tree",
    "distances",
    "distances_memory",
    "evaluate",
    "evaluation_memory",
    "warm_up",
]
