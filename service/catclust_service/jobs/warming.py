"""Everything that a request must never wait for: imports, kernels, templates and option models."""

import importlib

from catclust import reading
from catclust_service.analyses.registry import analyses
from catclust_service.jobs.options import json_types, request_model
from catclust_service.reports import rendering


def warm_up() -> None:
    # The library imports the readers of xlsx, SPSS and Stata files only when it meets one.
    for module in ("catclust_service.jobs.tasks", "fastexcel", "pyreadstat"):
        importlib.import_module(module)
    reading.warm_up()
    rendering.warm_up()
    for kind, analysis in analyses().items():
        json_types(request_model(kind))
        if analysis.warm_up:
            analysis.warm_up()
