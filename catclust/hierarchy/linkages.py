"""The linkages, as numbers that kernels can branch on."""

from catclust.errors import unknown_name

# In the order of LINKAGES. Under Ward, kernels work on squared dissimilarities.
AVERAGE, COMPLETE, SINGLE, WEIGHTED, WARD = range(5)

LINKAGES = {
    "average": "The mean dissimilarity between two clusters' rows (UPGMA).",
    "complete": "The largest dissimilarity between two clusters' rows.",
    "single": "The smallest dissimilarity between two clusters' rows.",
    "weighted": "Like average, but both halves of a merge count alike whatever their size (WPGMA).",
    "ward": "Ward's minimum variance, as SciPy applies it to a dissimilarity matrix.",
}


def find_linkage(name: str) -> int:
    if name.casefold() not in LINKAGES:
        raise unknown_name("linkage", name, LINKAGES)
    return list(LINKAGES).index(name.casefold())
