"""The kind of table to generate. The defaults are those of Cibulková, Šulc, Sirota and Řezanková (2019)."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationInfo, field_validator
from pydantic_core import PydanticCustomError

DataType = Literal["nominal", "binary"]
Correlation = float | list[list[float]] | None

# The paper does not give these. They bring simple matching's mean ARI to the paper's level.
DEFAULT_SEPARATION: dict[DataType, float] = {"nominal": 1.44, "binary": 0.93}
_MOST_SEPARATION: dict[DataType, float] = {"nominal": 100, "binary": 1}
_PAPER_CATEGORIES = [2, 10]
_MOST_CORRELATION = 0.999


def _refusal(message: str) -> PydanticCustomError:
    return PydanticCustomError("out_of_range", "{message}", {"message": message})


def within(low: int, high: int) -> tuple[Any, ...]:
    """Bounds for a whole number whose error names both ends of its range, as pydantic's does not."""

    def check(value: int) -> int:
        if not low <= value <= high:
            raise _refusal(f"must be from {low:,} to {high:,}")
        return value

    return AfterValidator(check), Field(json_schema_extra={"minimum": low, "maximum": high})


def span(low: int, high: int) -> AfterValidator:
    """Bounds for a whole number that may be given as [least, most], to be drawn."""

    def check(value: int | list[int] | None) -> int | list[int] | None:
        if value is None:
            return None
        least, most = ends(value) if isinstance(value, int) or 1 <= len(value) <= 2 else (1, 0)
        if not low <= least <= most <= high:
            raise _refusal(f"must be from {low:,} to {high:,}: one number, or [least, most]")
        return least if least == most else [least, most]

    return AfterValidator(check)


def ends(value: int | list[int]) -> tuple[int, int]:
    return (value, value) if isinstance(value, int) else (value[0], value[-1])


class Design(BaseModel):
    """A mixture of clusters, each one NORTA sample."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    data_type: DataType = Field(
        "nominal", description="`nominal`: uniform margins, cut into categories. `binary`: Bernoulli margins."
    )
    rows: Annotated[int | list[int], span(3, 1_000_000)] = Field(
        [120, 480],
        description="From 3 to 1,000,000, shared evenly by the clusters. [least, most] draws the number.",
    )
    variables: Annotated[int, *within(1, 1000)] = Field(10, description="The number of variables.")
    categories: Annotated[int | list[int] | None, span(2, 100)] = Field(
        None,
        description="From 2 to 100 for each nominal variable. [least, most] draws the number for each; "
        "the default is [2, 10].",
    )
    clusters: Annotated[int, *within(2, 100)] = Field(
        4, validate_default=True, description="The number of true clusters."
    )
    correlation: Correlation = Field(
        None,
        description="The latent correlation within each cluster: one number for all pairs of variables, "
        "or a matrix. By default each cluster draws its own, uniformly from all correlation matrices.",
    )
    separation: float | None = Field(
        None,
        description="How far apart the clusters lie; 0 gives them all the same margins. Nominal: up to 100, "
        f"default {DEFAULT_SEPARATION['nominal']}. Binary: up to 1, default {DEFAULT_SEPARATION['binary']}.",
    )
    seed: Annotated[int, *within(0, 2**53 - 1)] = Field(0, description="The same seed gives the same result.")

    @property
    def applied_separation(self) -> float:
        return DEFAULT_SEPARATION[self.data_type] if self.separation is None else self.separation

    @property
    def applied_categories(self) -> int | list[int]:
        return self.categories or (2 if self.data_type == "binary" else _PAPER_CATEGORIES)

    @field_validator("categories")
    @classmethod
    def _two_if_binary(cls, given: int | list[int] | None, info: ValidationInfo) -> int | list[int] | None:
        if info.data.get("data_type") == "binary" and given not in (None, 2):
            raise _refusal("must be 2 for binary data, or left out")
        return given

    @field_validator("clusters")
    @classmethod
    def _fewer_than_rows(cls, given: int, info: ValidationInfo) -> int:
        if "rows" in info.data and given >= (fewest := ends(info.data["rows"])[0]):
            raise _refusal(f"is {given}, but must be from 2 to {fewest - 1} for a table of {fewest} rows")
        return given

    @field_validator("correlation")
    @classmethod
    def _can_hold(cls, given: Correlation, info: ValidationInfo) -> Correlation:
        if given is None or (size := info.data.get("variables")) is None:
            return given
        # All pairs of variables can only oppose each other so far.
        least = -int(1000 * _MOST_CORRELATION / max(size - 1, 1)) / 1000
        if isinstance(given, list):
            _check_matrix(given, size)
        elif not least <= given <= _MOST_CORRELATION:
            raise _refusal(f"must be from {least} to {_MOST_CORRELATION} for {size} variables")
        return given

    @field_validator("separation")
    @classmethod
    def _fits_the_margins(cls, given: float | None, info: ValidationInfo) -> float | None:
        data_type = info.data.get("data_type", "nominal")
        if given is not None and not 0 <= given <= _MOST_SEPARATION[data_type]:
            raise _refusal(f"must be from 0 to {_MOST_SEPARATION[data_type]} for {data_type} data")
        return given


def _check_matrix(rows: list[list[float]], size: int) -> None:
    if len(rows) != size or any(len(row) != size for row in rows):
        raise _refusal(f"must have {size} rows of {size} numbers, one for each variable")
    matrix = np.array(rows)
    if np.abs(matrix).max() > 1 + 1e-9:
        raise _refusal("must hold numbers from -1 to 1")
    if not np.allclose(matrix, matrix.T, rtol=0) or not np.allclose(matrix.diagonal(), 1):
        raise _refusal("must be symmetric, with 1 on its diagonal")
    if np.linalg.eigvalsh(matrix)[0] < 1e-9:
        raise _refusal("must be positive definite: these values cannot all hold at once")
