"""Segments that a researcher can present and reuse."""
