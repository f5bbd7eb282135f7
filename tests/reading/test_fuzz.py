"""Damaged layouts are read or refused, never a crash. FUZZ_SECONDS sets a longer run."""

import itertools
import os
import random
import time
from contextlib import suppress

from catclust.errors import InputError
from catclust.reading import TableOptions, apply_recipe, codebook, encode, encode_with_recipe, read, select
from tests.reading.tables import NAMES, answers, csv_bytes
from tests.reading.test_platforms import LAYOUTS, QUALTRICS, sheet

SHEETS = [QUALTRICS, [NAMES, *answers()], *(sheet(text) for text, _ in LAYOUTS.values())]
CELLS = [
    "",
    " ",
    "\u200b",
    "1",
    "0",
    "-1",
    "1,5",
    "1e99",
    "nan",
    "²",
    "x",
    "a;b",
    ";",
    "a, b",
    "(",
    "Response",
    "Other",
    "Q1_1",
    "Q1_2",
    "q___1",
    "q/",
    "[]",
    "A - ",
]
BYTES = [b"", b'"', b",", b";", b"\n", b"\r", b"\xff", b"\xc3", b"\0", b"{", b"\xef\xbb\xbf"]
CHANGES = [{"role": role} for role in ("nominal", "ordinal", "numeric", "multi_select", "id")]
CHANGES += [
    {"bins": 2},
    {"bins": [1]},
    {"order": ["1", "0"]},
    {"order": []},
    {"separator": " "},
    {"missing_values": [1, "Yes"]},
]


def damaged(chooser):
    rows = [list(row) for row in chooser.choice(SHEETS)]
    for _ in range(chooser.randrange(8)):
        row = chooser.choice(rows)
        place = chooser.randrange(len(row) + 1)
        match chooser.randrange(6):
            case 0:
                rows.insert(chooser.randrange(len(rows) + 1), row[: chooser.choice([place, None])])
            case 1:
                rows = [each[:place] + each[place + 1 :] for each in rows]
            case 2:
                rows = [each[: place + 1] + each[place:] for each in rows]
            case _:
                row[place : place + 1] = [chooser.choice(CELLS)]
    data = csv_bytes(rows, delimiter=chooser.choice(",;\t"))
    for _ in range(chooser.choice([0, 0, 0, 1, 3])):
        place = chooser.randrange(len(data) + 1)
        data = data[:place] + chooser.choice(BYTES) + data[place + chooser.choice([0, 1, 9, 999]) :]
    return data


def exercise(seed):
    chooser = random.Random(seed)
    dataset = read(damaged(chooser), header_row=chooser.choice([None] * 6 + [1, 2, "none"]))
    names = [entry.name for entry in codebook(dataset).columns] + dataset.names
    choices = {
        "codebook": {"columns": {chooser.choice(names): chooser.choice(CHANGES)}},
        "columns": chooser.choices(names, k=3),
        "exclude": [chooser.choice(names)],
        "label_column": chooser.choice(names),
        "id_column": chooser.choice(names),
        "missing": "drop",
        "missing_values": chooser.choices(CELLS, k=2),
    }
    options = TableOptions(**{name: value for name, value in choices.items() if chooser.random() < 0.25})
    weight_column = chooser.choice(names) if chooser.random() < 0.1 else None
    selection = select(dataset, options, weight_column=weight_column, quantities=chooser.random() < 0.2)
    selection.ids()
    table, recipe = encode_with_recipe(selection)
    for each in (table, encode(selection, bin_numbers=False)):
        for variable, codes in zip(each.variables, each.codes.T, strict=True):
            assert set(codes.tolist()) == set(range(len(variable.categories))), seed
    assert apply_recipe(recipe, read(damaged(chooser))).codes.shape[1] == len(table.variables), seed


def test_damaged_layouts_never_crash():
    deadline = time.monotonic() + float(os.environ.get("FUZZ_SECONDS", "0"))
    for seed in itertools.takewhile(
        lambda seed: seed < 1_000 or time.monotonic() < deadline, itertools.count()
    ):
        with suppress(InputError):
            exercise(seed)
