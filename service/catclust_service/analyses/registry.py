"""Finds the analyses and generators that the modules of this folder declare."""

import importlib
import pkgutil
from functools import cache
from typing import Any

from catclust_service import analyses as package
from catclust_service.analyses.interface import Analysis, Generator


@cache
def analyses() -> dict[str, Analysis[Any]]:
    return {analysis.kind: analysis for analysis in _declared("ANALYSIS")}


@cache
def generators() -> dict[str, Generator[Any]]:
    return {generator.name: generator for generator in _declared("GENERATOR")}


def _declared(name: str) -> list[Any]:
    found = pkgutil.iter_modules(package.__path__, f"{package.__name__}.")
    modules = [importlib.import_module(module.name) for module in found]
    return [getattr(module, name) for module in modules if hasattr(module, name)]
