"""A generated dataset, with its true clusters."""

from catclust.reading import Dataset
from catclust.study import GeneratorOptions
from catclust.study.generator import LABEL_COLUMN, draw
from catclust_service.analyses.interface import Generator


def make(options: GeneratorOptions) -> Dataset:
    return draw(options, options.replication).dataset()


GENERATOR = Generator(
    name="generated",
    description="Generate a dataset with known clusters\n\nThe variables are `v1`, `v2` and so on. The true "
    f"clusters are in `{LABEL_COLUMN}`, which is not clustered: give it as `label_column` to get the ARI.",
    options=GeneratorOptions,
    make=make,
    example={"data_type": "nominal", "rows": 200, "variables": 8, "clusters": 3, "seed": 1},
)
