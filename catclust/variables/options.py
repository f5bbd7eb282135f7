"""What a caller can ask of a clustering of variables."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from catclust.reading import ColumnOptions

Linkage = Literal["avl", "avb", "av1", "single", "average", "complete", "ward"]
Count = Annotated[int, Field(ge=1)]


class VariableOptions(ColumnOptions):
    """The options of `cluster_variables`."""

    linkage: Linkage | None = Field(
        None, description="How clusters are compared. The default is `avl`, or `average` with `group_by`."
    )
    epsilon: float | None = Field(
        None,
        ge=0,
        le=1,
        description="Turns `avl` into the criterion (best VAL)^((ab)^epsilon) for clusters of sizes a and b: "
        "0 is `single`, 0.5 `avb` and 1 `avl`.",
    )
    direction: Literal["positive", "either"] = Field(
        "positive",
        description="With `either`, a negative correlation joins two items as a positive one does.",
    )
    restandardize: bool = Field(
        True,
        description="Standardise z over all pairs before building a VL tree. Without it, every VL criterion "
        "acts as single linkage on a large sample. The matrices and the validities are the same either way.",
    )
    weight_column: str | None = Field(None, description="The column of survey weights.")
    group_by: str | None = Field(
        None, description="Cluster the groups of respondents that this column names, not the variables."
    )
    k: Count | Annotated[list[Count], Field(min_length=1)] | None = Field(
        None, description="The numbers of clusters to cut the tree into. By default, 2 to 10 and the best."
    )
    known_groups: dict[str, str | int] | None = Field(
        None,
        min_length=2,
        description="A known group by variable name. Each cut then has an adjusted Rand index.",
    )
    permutations: int = Field(
        0, ge=0, le=9_999, description="How many shuffles of the answers to test the largest STAT against."
    )
    seed: int = Field(0, ge=0, lt=2**63, description="Seeds the shuffles.")

    @model_validator(mode="after")
    def _epsilon_is_for_avl(self) -> Self:
        if self.epsilon is not None and self.linkage not in (None, "avl"):
            raise ValueError(f"`epsilon` goes with the linkage `avl`, not with `{self.linkage}`")
        return self

    @property
    def linkage_in_use(self) -> Linkage:
        return self.linkage or ("average" if self.group_by is not None and self.epsilon is None else "avl")
