"""Small surveys, writers for each format, and ways to compare what was read."""

import csv
import io
import json
import random
import tempfile
from pathlib import Path

import polars as pl
import pyreadstat
import pytest
import xlsxwriter

from catclust.errors import InputError
from catclust.reading import as_table, codebook, read

NAMES = ["drink", "Größe", "visits", "mood"]
CHOICES = [
    ["café", "tea", "water, still"],
    ["S", "M", "XL"],
    ["1", "2", "10"],
    ['so "so"', "good", "", "None"],
]


def answers(n_rows=60, seed=0):
    chooser = random.Random(seed)
    return [[chooser.choice(choices) for choices in CHOICES] for _ in range(n_rows)]


def csv_text(rows, delimiter=",", end="\n", quoting=csv.QUOTE_MINIMAL):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=end, quoting=quoting).writerows(rows)
    return text.getvalue()


def csv_bytes(rows, **dialect):
    return csv_text(rows, **dialect).encode()


def beside(rows, **columns):
    """The survey as CSV, with further columns."""
    return csv_bytes(
        [[*NAMES, *columns], *([*row, *more] for row, *more in zip(rows, *columns.values(), strict=True))]
    )


def records(rows):
    return [{name: cell or None for name, cell in zip(rows[0], row, strict=True)} for row in rows[1:]]


def frame(rows):
    return pl.DataFrame(records(rows), schema=dict.fromkeys(rows[0], pl.String))


def xlsx_bytes(*sheets, hidden=()):
    file = io.BytesIO()
    with xlsxwriter.Workbook(
        file, {"in_memory": True, "strings_to_formulas": False, "default_date_format": "yyyy-mm-dd"}
    ) as book:
        for place, rows in enumerate(sheets):
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
            if place in hidden:
                sheet.hide()
    return file.getvalue()


def parquet_bytes(table):
    file = io.BytesIO()
    table.write_parquet(file)
    return file.getvalue()


def statistical_bytes(table, format, **facts):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "survey"
        (pyreadstat.write_sav if format == "sav" else pyreadstat.write_dta)(table, str(path), **facts)
        return path.read_bytes()


WRITERS = {
    "csv": csv_bytes,
    "json": lambda rows: json.dumps(records(rows)).encode(),
    "columns and rows": lambda rows: json.dumps({"columns": rows[0], "rows": rows[1:]}, indent=1).encode(),
    "jsonl": lambda rows: "\n".join(map(json.dumps, records(rows))).encode(),
    "xlsx": xlsx_bytes,
    "parquet": lambda rows: parquet_bytes(frame(rows)),
    "sav": lambda rows: statistical_bytes(frame(rows), "sav"),
    "dta": lambda rows: statistical_bytes(frame(rows), "dta"),
    "frame": frame,
    "records": records,
}


def content(table):
    """All of a table that an analysis can see."""
    variables = [
        (v.name, v.column, v.categories, v.blank, v.present, v.share, str(v.positions))
        for v in table.variables
    ]
    return variables, table.codes.tolist(), table.rows.tolist(), table.n_rows


def decoded(table):
    return [
        [
            "" if code == each.blank else each.categories[code]
            for code, each in zip(row, table.variables, strict=True)
        ]
        for row in table.codes.tolist()
    ]


def notices(table):
    return {notice.code: notice.message for notice in table.notices}


def entries(source, **options):
    return {entry.name: entry for entry in codebook(read(source, **options)).columns}


def roles(source):
    return {name: entry.role for name, entry in entries(source).items()}


def counts(entry):
    return {category.value: category.count for category in entry.categories}


def refusal(source, **options):
    with pytest.raises(InputError) as caught:
        as_table(source, **options)
    return caught.value
