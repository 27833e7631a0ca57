"""Corrections at the desk teach a label's missing word."""

from tests.desk.desks import invented


def test_corrections_that_all_say_yes_reach_new_messages_and_no_others(desk):
    phrases = ["jerrycan", "food", "thanks", "news", "tents", "work"]
    numbers = desk.clinic.send(*invented(120, phrases))
    for number in numbers[:60:6]:
        desk.clinic.label(number, "water")
    new_numbers = desk.clinic.send(*invented(30, phrases, seed=1))
    desk.settle()
    guesses = {int(row["number"]): row["guessed_labels"] for row in desk.clinic.export()}
    assert [number for number in new_numbers if "water" in guesses[number]] == new_numbers[::6]
