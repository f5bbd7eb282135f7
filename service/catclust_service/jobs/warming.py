"""Everything that a request must never wait for: imports, kernels and option models."""

import importlib

from catclust import reading
from catclust_service.analyses.registry import analyses
from catclust_service.jobs.options import json_types, request_model


def warm_up() -> None:
    importlib.import_module("catclust_service.jobs.tasks")
    reading.warm_up()
    for kind, analysis in analyses().items():
        json_types(request_model(kind))
        if analysis.warm_up:
            analysis.warm_up()
