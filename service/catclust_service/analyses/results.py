"""What results have in common, and how they become JSON."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field

from catclust.notices import ExcludedColumn, Notice
from catclust.table import Table


class ResultPart(BaseModel):
    """Result models document replies, and tests hold replies to them. No reply is built through them."""

    model_config = ConfigDict(extra="forbid")


class Result(ResultPart):
    id: str = Field(description="The id of the job, and of this result.")
    options: dict[str, Any] = Field(description="The options that applied, defaults included.")
    notices: list[Notice] = Field(description="What was assumed, and what limits the result.")


class TableResult(Result):
    n_rows: int = Field(description="The rows of the input, those left out included.")
    columns: list[str] = Field(description="The names of the columns that were analysed.")
    excluded_columns: list[ExcludedColumn]


def table_fields(table: Table) -> dict[str, Any]:
    return {"n_rows": table.n_rows, "columns": table.columns, "excluded_columns": table.excluded_columns}


@dataclass(frozen=True)
class Memberships:
    """Cluster numbers from 1, to be written with null in place of 0."""

    numbers: NDArray[np.integer[Any]]

    def json(self) -> bytes:
        if len(self.numbers) and self.numbers.max() < 10:
            # A digit and a comma for each row, as one 16-bit number: ten times faster than formatting.
            pairs = np.add(self.numbers, ord("0") | ord(",") << 8, dtype="<u2", casting="unsafe")
            text = b"".join([b"[", pairs.view(np.uint8)[:-1].data, b"]"])
        else:
            text = to_json(self.numbers)
        # No other number begins with 0.
        return text if self.numbers.all() else text.replace(b",0", b",null").replace(b"[0", b"[null")


def to_json(value: object) -> bytes:
    """NaN and infinity become null."""
    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS | orjson.OPT_PASSTHROUGH_DATACLASS
    return orjson.dumps(value, default=_convert, option=options)


def _convert(value: Any) -> Any:
    if isinstance(value, Memberships):
        return orjson.Fragment(value.json())
    if isinstance(value, BaseModel):
        return orjson.Fragment(value.model_dump_json())
    if isinstance(value, np.ndarray):
        return value.tolist() if value.flags.c_contiguous else np.ascontiguousarray(value)
    return {name: getattr(value, name) for name in value.__dataclass_fields__}
