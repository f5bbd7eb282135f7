"""Compiled pair scoring and linkage; the tree, its cuts and its leaf order."""

from catclust.hierarchy.agglomerate import link_matrix, link_rows
from catclust.hierarchy.chain import SizePenalty
from catclust.hierarchy.linkages import LINKAGES, find_linkage
from catclust.hierarchy.tree import TIE_TOLERANCE, Tree

__all__ = ["LINKAGES", "TIE_TOLERANCE", "SizePenalty", "Tree", "find_linkage", "link_matrix", "link_rows"]
