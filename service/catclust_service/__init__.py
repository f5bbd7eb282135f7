"""The HTTP service around the catclust library."""
