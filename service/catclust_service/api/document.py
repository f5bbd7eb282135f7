"""The OpenAPI document: FastAPI's own, with errors as problems and shared schemas in one place."""

from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi

from catclust_service.api.describing import SCHEMAS
from catclust_service.api.errors import MEDIA_TYPE
from catclust_service.problems import ProblemDetails


def document(app: FastAPI) -> dict[str, Any]:
    whole = get_openapi(title=app.title, version=app.version, description=app.description, routes=app.routes)
    schemas = whole["components"]["schemas"]
    _lift_definitions(whole["paths"], schemas)
    schemas["ProblemDetails"] = ProblemDetails.model_json_schema()
    schemas.pop("HTTPValidationError", None)
    schemas.pop("ValidationError", None)
    problem = {MEDIA_TYPE: {"schema": {"$ref": SCHEMAS + "ProblemDetails"}}}
    for operations in whole["paths"].values():
        for operation in operations.values():
            responses = operation["responses"]
            responses.pop("422", None)
            responses["4XX"] = {"description": "The request cannot be served as it is.", "content": problem}
            responses["5XX"] = {"description": "The service is busy, full or at fault.", "content": problem}
    whole["components"]["schemas"] = dict(sorted(schemas.items()))
    return whole


def _lift_definitions(part: Any, schemas: dict[str, Any]) -> None:
    if isinstance(part, dict):
        for name, schema in part.pop("$defs", {}).items():
            schemas.setdefault(name, schema)
        part = list(part.values())
    for inner in part if isinstance(part, list) else ():
        _lift_definitions(inner, schemas)
