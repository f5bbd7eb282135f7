"""Which questions belong together: affinity, VAL, VL trees and their levels."""

import numpy as np

from catclust.variables.analysis import VariablePlan, cluster_variables, plan_variables
from catclust.variables.cuts import cut_variables
from catclust.variables.options import VariableOptions
from catclust.variables.result import MATRICES, Level, PermutationTest, VariableClustering, VariableCut

__all__ = [
    "MATRICES",
    "Level",
    "PermutationTest",
    "VariableClustering",
    "VariableCut",
    "VariableOptions",
    "VariablePlan",
    "cluster_variables",
    "cut_variables",
    "plan_variables",
    "warm_up",
]


def warm_up() -> None:
    """Compile every kernel: a small table with two 0/1 columns and two text questions reaches them all."""
    rows = [[a, b, "pqr"[c], "uvw"[d]] for a, b, c, d in np.ndindex(2, 2, 3, 3)]
    cluster_variables({"columns": ["a", "b", "c", "d"], "rows": rows})
