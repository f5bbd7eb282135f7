"""Write survey.csv: 600 made-up answers to a travel survey, from four kinds of commuter.

Run `python examples/make_survey.py > examples/survey.csv`. The `persona` column holds the kind that each
row was drawn from, so that a clustering can be scored against it.
"""

import csv
import random
import sys

PERSONAS = {"Driver": 210, "Transit rider": 170, "Cyclist": 130, "Home worker": 90}

# Each question's answers, and the answer that each persona leans to.
QUESTIONS = {
    "How do you get to work?": (["Car", "Bus or train", "Bicycle", "I work at home"], [0, 1, 2, 3]),
    "Where do you live?": (["City centre", "Suburb", "Countryside"], [1, 0, 0, 2]),
    "How long is your commute?": (["None", "Under 20 minutes", "20 to 45 minutes", "Longer"], [2, 3, 1, 0]),
    "Cars in your household": (["No car", "One", "Two or more"], [2, 0, 0, 1]),
    "Do you have a season ticket?": (["Yes", "No"], [1, 0, 1, 1]),
    "What matters most on a trip?": (["Comfort", "Price", "Exercise", "Flexibility"], [0, 1, 2, 3]),
    "What should the city build?": (["Parking", "Tram lines", "Cycle lanes", "Broadband"], [0, 1, 2, 3]),
    "A congestion charge is fair": (["Agree", "Neutral", "Disagree"], [2, 0, 0, 1]),
    "How do you buy groceries?": (["Weekly big shop", "Corner shop", "Delivery"], [0, 1, 1, 2]),
    "Age": (["18-29", "30-44", "45-59", "60+"], [2, 0, 1, None]),
}


def answer(rng: random.Random, choices: list[str], leaning: int | None) -> str:
    if rng.random() < 0.02:
        return ""
    return choices[leaning] if leaning is not None and rng.random() < 0.7 else rng.choice(choices)


def main() -> None:
    rng = random.Random(1)
    kinds = [kind for kind, size in enumerate(PERSONAS.values()) for _ in range(size)]
    rng.shuffle(kinds)
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["respondent_id", *QUESTIONS, "persona"])
    for row, kind in enumerate(kinds, start=1):
        answers = [answer(rng, choices, leanings[kind]) for choices, leanings in QUESTIONS.values()]
        writer.writerow([f"R{row:03}", *answers, list(PERSONAS)[kind]])


if __name__ == "__main__":
    main()
