"""One column of a file, as its distinct texts and a code for each row. Later work is on the texts alone."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from catclust.reading.spelling import text_of
from catclust.table import Codes, Integers

Rows = slice | NDArray[Any]


def code_type(n_codes: int) -> np.dtype[Any]:
    return np.min_scalar_type(max(n_codes - 1, 0))


def recode(codes: Codes, new_codes: NDArray[Any]) -> NDArray[Any]:
    """`new_codes[codes]`. Bytes are translated directly, since NumPy would first widen them to 64 bits."""
    if codes.itemsize == 1 and new_codes.itemsize == 1:
        translated = bytearray(codes.data).translate(new_codes.tobytes()[:256].ljust(256, b"\0"))
        return np.frombuffer(translated, dtype=new_codes.dtype)
    return new_codes.take(codes)


def tally(codes: Codes, n_codes: int) -> Integers:
    if n_codes <= 16 and len(codes) > 5_000:
        # A few vectorised comparisons beat one scalar pass.
        return np.array([np.count_nonzero(codes == code) for code in range(n_codes)], dtype=np.int64)
    return np.bincount(codes, minlength=n_codes)


class Cells:
    """Texts are as the file has them, with "" for an empty cell. Some may occur in no row."""

    def __init__(self, texts: pl.Series, codes: Codes) -> None:
        self._encoded = (texts, codes)

    @property
    def texts(self) -> pl.Series:
        return self._encoded[0]

    @property
    def codes(self) -> Codes:
        return self._encoded[1]

    @cached_property
    def counts(self) -> Integers:
        return tally(self.codes, len(self.texts))

    @cached_property
    def n_distinct(self) -> int:
        return int(np.count_nonzero(self.counts))

    @cached_property
    def blank(self) -> NDArray[np.bool_]:
        """Which texts are empty or only spaces."""
        if len(self.texts) <= 200:
            return np.array([not text.strip() for text in self.texts.to_list()], dtype=np.bool_)
        return (self.texts.str.strip_chars() == "").to_numpy()

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, rows: Rows) -> "Cells":
        return Cells(self.texts, self.codes[rows])

    def text_at(self, row: int) -> str:
        return str(self.texts[int(self.codes[row])])

    def sample(self, most: int = 200) -> dict[str, int]:
        """The counts of the texts that are not blank: all, or a choice that does not depend on row order."""
        texts, counts = self.texts, self.counts
        if len(texts) > most:
            chosen = np.flatnonzero((counts > 0) & ~self.blank)
            if len(chosen) > most:
                chosen = chosen[np.argpartition(texts.hash().to_numpy()[chosen], most)[:most]]
            texts, counts = texts.gather(chosen), counts[chosen]
        pairs = zip(texts.to_list(), counts.tolist(), strict=True)
        return {text: count for text, count in pairs if count and text.strip()}


class NumberCells(Cells):
    """Cells that arrived as numbers, with NaN for an empty one. They are encoded only if that is needed."""

    def __init__(self, values: NDArray[Any]) -> None:
        self.values = values

    @cached_property
    def _encoded(self) -> tuple[pl.Series, Codes]:  # type: ignore[override]
        values = self.values
        if values.dtype.kind in "iu" and len(values):
            low, high = int(values.min()), int(values.max())
            if high - low < 256:
                codes = (values - values.dtype.type(low)).astype(np.uint8, copy=False)
                return pl.Series([str(value) for value in range(low, high + 1)]), codes
        distinct = pl.Series(values).unique().sort().to_numpy()
        codes = np.searchsorted(distinct, values).astype(code_type(len(distinct)))
        if len(distinct) <= 1_000:
            return pl.Series([text_of(value) for value in distinct], dtype=pl.String), codes
        texts = pl.Series(distinct, nan_to_null=True).cast(pl.String).str.strip_suffix(".0")
        return texts.fill_null(""), codes

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Rows) -> Cells:
        return NumberCells(self.values[rows])


class Dictionary:
    """Collects one column, block by block. Polars gives each new text the next code; 0 is the empty text."""

    def __init__(self) -> None:
        self._categories = pl.Categories.random()
        self.dtype = pl.Categorical(self._categories)
        # Polars forgets the codes once no series of the type is left.
        self._anchor = pl.Series([""], dtype=self.dtype)
        self._blocks: list[Codes] = []

    def add(self, block: pl.Series) -> None:
        physical = block.to_physical()
        codes = (physical.fill_null(0) if physical.null_count() else physical).to_numpy()
        self._blocks.append(codes.astype(code_type(int(codes.max(initial=0)) + 1)))

    def cells(self) -> Cells:
        texts = self._categories.to_series()
        blocks = self._blocks or [np.zeros(0, dtype=np.uint8)]
        self._blocks = []
        codes = blocks[0] if len(blocks) == 1 else np.concatenate(blocks)
        return Cells(texts.fill_null("") if texts.null_count() else texts, codes)


def cells_of_texts(texts: pl.Series | Sequence[str | None]) -> Cells:
    dictionary = Dictionary()
    series = texts if isinstance(texts, pl.Series) else pl.Series(texts, dtype=pl.String)
    dictionary.add(series.cast(dictionary.dtype))
    return dictionary.cells()


def rows_with(marks: Iterable[tuple[Cells, NDArray[np.bool_]]], n_rows: int) -> NDArray[np.bool_]:
    """The rows in which any of the columns holds one of its marked texts."""
    found = np.zeros(n_rows, dtype=np.bool_)
    for cells, marked in marks:
        found |= recode(cells.codes, marked)
        if found.all():
            break
    return found
