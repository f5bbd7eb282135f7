"""The made-up table in the examples of the OpenAPI document."""

COLUMNS = ["respondent_id", "transport", "housing", "shopping", "holiday"]
ROWS = [
    ["r01", "bicycle", "flat", "market", "city"],
    ["r02", "car", "house", "supermarket", "beach"],
    ["r03", "bicycle", "flat", "online", "city"],
    ["r04", "car", "house", "supermarket", "camping"],
    ["r05", "train", "flat", "market", "city"],
    ["r06", "car", "house", "online", "beach"],
    ["r07", "bicycle", "shared", "market", "city"],
    ["r08", "car", "house", "supermarket", "beach"],
    ["r09", "train", "flat", "market", "camping"],
    ["r10", "train", "house", "supermarket", "beach"],
    ["r11", "bicycle", "flat", "market", "city"],
    ["r12", "car", "shared", "supermarket", "beach"],
]
TABLE = {"columns": COLUMNS, "rows": ROWS}
CSV = "".join(",".join(row) + "\n" for row in [COLUMNS, *ROWS])
