"""Loaded by schemathesis. Random requests seldom name a real table, column or result, and so would test
only refusals. This gives three in four of them real ones, and keeps the rest of each request."""

import json
import os
import zlib

import schemathesis

from catclust_service.analyses.example import TABLE
from catclust_service.store.files import is_id

STORED = json.loads(os.environ["STORED_IDS"])
COLUMN_OPTIONS = {"columns", "exclude", "id_column", "label_column", "weight_column", "profile_columns"}
COLUMN_OPTIONS |= {"group_by", "variable_weights", "missing_values"}
FOR_FILES_OR_ELSEWHERE = {"dataset_id", "webhook_url", "header_row", "delimiter", "charset", "sheet"}


def number(value):
    return zlib.crc32(ascii(value).encode())


def with_real_columns(value):
    if isinstance(value, str):
        return TABLE["columns"][number(value) % len(TABLE["columns"])]
    if isinstance(value, list):
        return list(map(with_real_columns, value))
    if isinstance(value, dict):
        return {with_real_columns(name): each for name, each in value.items()}
    return value


@schemathesis.hook
def before_call(context, case, kwargs):
    path, method = case.operation.path, case.method.upper()
    if method == "DELETE":
        if case.path_parameters.get("id") in STORED.values():
            case.path_parameters["id"] = "still-needed"
        return
    body = case.body if isinstance(case.body, dict) and case.media_type == "application/json" else None
    if number((case.path_parameters, case.query, body)) % 4 == 0:
        return
    if "{id}" in path and not is_id(str(case.path_parameters.get("id"))):
        case.path_parameters["id"] = STORED[path.split("/")[2]]
    if body is None:
        return
    case.query = {}
    case.body = {
        name: with_real_columns(value) if name in COLUMN_OPTIONS else value
        for name, value in body.items()
        if name not in FOR_FILES_OR_ELSEWHERE
    }
    if "text/csv" in case.operation.get_request_payload_content_types():
        case.body["data"] = TABLE
