"""How much input is accepted."""

from dataclasses import dataclass

from catclust.errors import LimitError


@dataclass(frozen=True)
class Limits:
    unpacked_bytes: int = 1_000_000_000
    rows: int = 10_000_000
    columns: int = 20_000
    cells: int = 500_000_000
    categories: int = 5_000
    """Of one column in use, or the options of one multi-select question."""
    json_depth: int = 20

    def check_size(self, n_bytes: int) -> None:
        if n_bytes > self.unpacked_bytes:
            message = f"The file holds more than the limit of {self.unpacked_bytes:,} bytes once unpacked."
            raise LimitError("unpacked_too_large", message)

    def check_shape(self, n_rows: int, n_columns: int) -> None:
        _check_count("columns", n_columns, self.columns)
        _check_count("rows", n_rows, self.rows)
        self.check_cells(n_rows * n_columns)

    def check_cells(self, n_cells: int) -> None:
        _check_count("cells", n_cells, self.cells)

    def check_categories(self, column: str, count: int) -> None:
        if count > self.categories:
            raise LimitError(
                "too_many_categories",
                f"Column {column!r} has {count:,} different answers; the limit is {self.categories:,}. "
                "Name it in `exclude`, or give it the role `numeric` to have it binned.",
            )


def _check_count(unit: str, count: int, most: int) -> None:
    if count > most:
        raise LimitError(f"too_many_{unit}", f"The table has {count:,} {unit}; the limit is {most:,}.")


DEFAULT_LIMITS = Limits()
