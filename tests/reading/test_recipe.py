"""New rows are coded as the training rows were, with no guessing."""

import json

import numpy as np
import pytest

from catclust.errors import InputError
from catclust.reading import MISSING, UNSEEN, TableOptions, apply_recipe, encode_with_recipe, read, select
from tests.reading.tables import csv_bytes
from tests.reading.test_multiselect import AS_LISTS, BATTERIES, LAYOUTS
from tests.shared_data import shared_file


def trained(source, **options):
    table, recipe = encode_with_recipe(select(read(source), TableOptions(**options)))
    return table, json.loads(json.dumps(recipe, allow_nan=False))


def with_missing_marked(table):
    blanks = [-1 if variable.blank is None else variable.blank for variable in table.variables]
    return np.where(table.codes == blanks, MISSING, table.codes.astype(int)).tolist()


@pytest.mark.parametrize("training", LAYOUTS)
@pytest.mark.parametrize(
    "new",
    [AS_LISTS, BATTERIES[0], LAYOUTS["commas, within options too"], LAYOUTS["semicolons"]],
    ids=range(4),
)
def test_a_multi_select_may_come_back_in_another_layout(training, new):
    table, recipe = trained(LAYOUTS[training])
    assert apply_recipe(recipe, read(new)).codes.tolist() == with_missing_marked(table)


@pytest.mark.parametrize(
    "name", ["gforms_sheets_r2019.csv", "spss_cola.sav", "surveymonkey_cncf2020.csv", "typeform_fcc2016.csv"]
)
def test_real_exports_get_their_own_codes_back(name):
    path = shared_file(f"exports/{name}")
    table, recipe = trained(path)
    assert apply_recipe(recipe, read(path)).codes[table.rows].tolist() == with_missing_marked(table)


def test_unseen_missing_and_absent_answers():
    rows = [
        {
            "drink": ["Tea", "Milk", "dk"][n % 3],
            "height": n / 4,
            "pets": [["cat"], ["dog"]][n % 2],
            "size": "S",
        }
        for n in range(40)
    ]
    _, recipe = trained(rows, missing_values=["dk"])
    new = [
        {"PETS": ["dog", "newt"], "height": -5, "drink": " TEA", "extra": 1},
        {"PETS": ["newt"], "height": "tall", "drink": "Gin"},
        {"PETS": [], "height": "9,5", "drink": "DK"},
    ]
    recoded = apply_recipe(recipe, read(new))
    assert recoded.codes.tolist() == [
        [1, 0, 0, 1, MISSING],
        [UNSEEN] * 4 + [MISSING],
        [MISSING, 4] + [MISSING] * 3,
    ]
    assert recoded.absent_columns == ["size"]


def test_distinct_new_answers_are_not_taken_for_ids():
    rows = [["code"], *([f"k{n}"] for n in range(60))]
    _, recipe = trained(csv_bytes(rows + rows[1:]))
    assert apply_recipe(recipe, read(csv_bytes(rows))).codes[:, 0].tolist() == list(range(60))


def test_rows_that_share_no_column_are_refused():
    with pytest.raises(InputError, match="none of the model's columns"):
        apply_recipe(trained(AS_LISTS)[1], read([{"other": 1}]))
