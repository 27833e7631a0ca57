"""`suggest` on a large inbox, and `adapt` on many labels."""

from pathlib import Path

from benchmarks.bench import timed
from benchmarks.corpus import LABELS, messages
from reliefbench.models.model import Model
from reliefbench.models.model_file import save_model
from reliefbench.store.files import remove

TRAINING, INBOX, LABELLED = 10_000, 100_000, 500


def suggest_and_adapt(work: Path) -> None:
    folder = work / "labelling"
    remove(folder)
    table = messages(TRAINING + INBOX)
    past = table[:TRAINING]
    inbox = table[TRAINING:]
    save_model(Model({"kind": "new-event"}).fit(past["text"], past[LABELS]), folder / "past.zip")
    inbox[["text"]].to_csv(folder / "inbox.csv", index=False)
    inbox[:LABELLED].assign(picked_as="random").to_excel(folder / "returned.xlsx", index=False)
    for count in (50, LABELLED):
        command = f"reliefbench suggest past.zip inbox.csv --count {count} --output {count}.xlsx"
        print(f"suggest, {count} of {INBOX:,} messages: {timed(folder, *command.split())}")
    command = "reliefbench adapt past.zip returned.xlsx --output today.zip"
    print(f"adapt, {LABELLED} messages with {len(LABELS)} labels: {timed(folder, *command.split())}")
