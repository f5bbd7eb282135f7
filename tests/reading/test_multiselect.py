"""A multi-select is a set of options and counts once, however it is written."""

import csv
import random

import pytest

from catclust.reading import as_table, codebook, correct, read
from tests.reading.tables import content, counts, csv_bytes, entries, roles

OPTIONS = ["Bus", "Car (own, or shared)", "Tram, train, or ferry", "Walking"]
CHOOSER = random.Random(1)
PICKS = [[option for option in OPTIONS if CHOOSER.random() < 0.45] for _ in range(80)]
AGES = [CHOOSER.choice(["young", "old"]) for _ in PICKS]
AS_LISTS = [{"age": age, "Travel": picks} for age, picks in zip(AGES, PICKS, strict=True)]


def joined(join):
    return csv_bytes(
        [["age", "Travel"], *([age, join(picks)] for age, picks in zip(AGES, PICKS, strict=True))]
    )


def spread(header, yes, no):
    rows = (
        [age, *((yes or option) if option in picks else no for option in OPTIONS)]
        for age, picks in zip(AGES, PICKS, strict=True)
    )
    return csv_bytes([*header, *rows])


def named(pattern):
    return [["age", *map(pattern.format, OPTIONS)]]


LAYOUTS = {
    "semicolons": joined(";".join),
    "any order, closed by a semicolon": joined(
        lambda picks: "".join(f"{each};" for each in CHOOSER.sample(picks, len(picks)))
    ),
    "commas, within options too": joined(", ".join),
    "pipes": joined(" | ".join),
    "brackets": spread(named("Travel [{}]"), "Yes", ""),
    "checkbox codes": spread(named("Travel___{}"), "1", "0"),
    "checkbox labels": spread(named("Travel (choice={})"), "Checked", "Unchecked"),
    "slashes": spread(named("Travel/{}"), "1", ""),
    "span": spread([["age", "Travel", "", "", ""], ["Response", *OPTIONS]], None, ""),
}


def test_options_share_one_question():
    table = as_table(AS_LISTS)
    assert table.columns == ["age", "Travel"]
    assert table.shares.tolist() == [1, 0.25, 0.25, 0.25, 0.25]
    for place, option in enumerate(OPTIONS, start=1):
        variable = table.variables[place]
        assert variable.name == f"Travel [{option}]"
        assert [variable.present[code] for code in table.codes[:, place]] == [
            option in picks for picks in PICKS
        ]
        assert (table.codes[:, place] == variable.blank).tolist() == [not picks for picks in PICKS]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_table(layout):
    assert content(as_table(LAYOUTS[layout])) == content(as_table(AS_LISTS))


BATTERIES = [spread(named("Travel [{}]"), "Yes", "No"), spread(named("Travel/{}"), "1", "0")]


@pytest.mark.parametrize("data", BATTERIES, ids=["brackets", "slashes"])
def test_a_battery_keeps_its_noes_unless_declared_a_multi_select(data):
    table = as_table(data)
    assert table.shares.tolist() == [1] * 5
    assert all(variable.blank is None for variable in table.variables)
    changes = {"columns": {"Travel": {"role": "multi_select"}}}
    corrected = correct(read(data), changes)
    assert content(as_table(data, codebook=changes)) == content(as_table(AS_LISTS))
    assert content(as_table(corrected)) == content(as_table(AS_LISTS))
    assert as_table(corrected, exclude=["Travel"]).columns == ["age"]
    assert len(codebook(correct(corrected, {"columns": {"Travel": {"role": None}}})).columns) == 5


def test_noes_are_unticked_boxes_where_the_file_says_so():
    announced = spread(named("Travel, tick all that apply [{}]"), "Yes", "No")
    assert list(roles(announced).values()) == ["nominal", "multi_select"]
    assert roles(b"Q [a],Q [b]\nYes,No\nN/A,N/A\nNo,Yes\n") == {"Q": "multi_select"}
    assert roles(b"Q,Q/a,Q/b\na,1,0\na b,1,1\n") == {"Q (summary)": "ignored", "Q": "multi_select"}


def test_ticking_nothing_does_not_drop_a_row():
    assert len(as_table(AS_LISTS, missing="drop").rows) == 80


@pytest.mark.parametrize(
    "choices",
    [
        ["Yes, often", "Yes, rarely", "Yes", "No", "No, never"],
        ["$0 - $24,999", "$25,000 - $49,999", "$50,000 or more"],
        ["Employed, full time", "Employed, part time", "Student, full time", "Student"],
        ["1", "1,5", "2", "2,5", "4,5", "5"],
        ["500", "1,000", "1,500", "2,500,000"],
        ["a;b;c;", "b;a;c;", "c;b;a;"],
    ],
)
def test_single_choices_with_separators_stay_whole(choices):
    assert set(counts(entries([{"q": choice} for choice in choices * 12])["q"])) == set(choices)


def test_a_file_of_one_joined_column():
    data = csv_bytes([["Travel"], *([";".join(picks)] for picks in PICKS)], quoting=csv.QUOTE_ALL)
    assert list(counts(entries(data)["Travel"])) == OPTIONS
    assert list(counts(entries(b"pets\na;b\nb;c;a\nc;b\na\nb;a\n")["pets"])) == ["a", "b", "c"]


def test_joined_codes():
    assert counts(entries([{"q": codes} for codes in ["1,2,4", "2", "1,4", "4"]])["q"]) == {
        "1": 2,
        "2": 2,
        "4": 3,
    }


def test_many_write_ins_are_pooled():
    rows = [
        {"Travel": ";".join([*picks, f"my way {n}"] if n < 9 else picks)} for n, picks in enumerate(PICKS)
    ]
    found = counts(entries(rows)["Travel"])
    assert list(found) == [*OPTIONS, "(other)"]
    assert found["(other)"] == 9


def test_the_separator_and_the_guess_can_be_corrected():
    by_plus = as_table(joined(" + ".join), codebook={"columns": {"Travel": {"separator": "+"}}})
    assert content(by_plus) == content(as_table(AS_LISTS))
    assert (
        len(as_table(LAYOUTS["semicolons"], codebook={"columns": {"Travel": {"role": "nominal"}}}).variables)
        == 2
    )


def test_an_option_can_be_named_alone():
    data, bus = LAYOUTS["checkbox codes"], "Travel___Bus"
    assert as_table(data, exclude=[bus]).shares.tolist() == [1, 1 / 3, 1 / 3, 1 / 3]
    assert as_table(data, exclude=["Travel"]).columns == ["age"]
    assert as_table(data, columns=[bus]).variables[0].categories == ("0", "1")
    assert as_table(data, codebook={"columns": {bus: {"role": "nominal"}}}).columns == ["age", "Travel", bus]
    assert content(as_table(data, missing_values={"Travel": ["Bus"]})) == content(
        as_table(AS_LISTS, missing_values=["bus"])
    )


def test_numbered_binary_items_stay_separate_questions():
    assert set(roles(b"Q1_1,Q1_2,item_1,item_2\n0,1,1,\n1,1,,1\n0,0,1,1\n")) == {
        "Q1_1",
        "Q1_2",
        "item_1",
        "item_2",
    }
    assert roles(b"Q1_1,Q1_2\n-1,1\n1,1\nNA,NA\n") == {"Q1": "multi_select"}
