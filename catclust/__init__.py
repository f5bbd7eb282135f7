"""Hierarchical clustering of categorical data."""
