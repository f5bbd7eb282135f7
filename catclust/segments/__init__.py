"""Segments that a researcher can present and reuse.

`survey` encodes the data; `solution` grows `branches`, refines them into a `mixture` and makes the
`choice` of k; `description`, `stability` and `short_list` report on it; `model` stores it for `assignment`.
"""

from itertools import product

import numpy as np

from catclust import clustering
from catclust.segments.analysis import segment, segment_survey
from catclust.segments.assignment import Assignment, assign, check_assignment
from catclust.segments.costs import assignment_memory, segmentation_memory, segmentation_seconds
from catclust.segments.model import SegmentModel
from catclust.segments.options import SegmentOptions
from catclust.segments.results import Findings, Placement, Segmentation
from catclust.segments.survey import Survey, prepare

__all__ = [
    "Assignment",
    "Findings",
    "Placement",
    "SegmentModel",
    "SegmentOptions",
    "Segmentation",
    "Survey",
    "assign",
    "assignment_memory",
    "check_assignment",
    "prepare",
    "segment",
    "segment_survey",
    "segmentation_memory",
    "segmentation_seconds",
    "warm_up",
]


def warm_up() -> None:
    """Compile, or load from the cache, every kernel that a segmentation can reach."""
    clustering.warm_up()
    rows = np.array(list(product([1, 2, np.nan], repeat=3)))
    assign(segment(rows, k=2, resamples=0), rows)
