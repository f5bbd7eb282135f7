"""Doing the work: worker processes, the tasks they run, and the dispatch and supervision of jobs."""
