"""A synthetic inbox for practice: made-up messages in four languages, with no labels."""

from pathlib import Path
from random import Random

from reliefbench.tables.outputs import writing_output
from reliefbench.tables.writers import Layout, writer_for

_MESSAGES = 200
_PLACES = ["North Camp", "Mill Road", "Old Market", "Hill School", "East Bridge", "Harbour", "Green Valley"]
# Some needs have none of the built-in words, and some have no built-in label, as in a real inbox.
_SENTENCES = [
    "{count} people are trapped under the rubble at {place}.",
    "Gen {count} moun anba dekonb nan {place}.",
    "Hay {count} personas atrapadas en {place}.",
    "A child at {place} has a high fever. Please send a doctor.",
    "Il y a {count} malades à {place}, et pas de médicaments.",
    "My father fell at {place} and cannot move his leg.",
    "We have had no clean water at {place} for {count} days.",
    "Nou bezwen dlo nan {place}, nou se {count} fanmi.",
    "The well at {place} is dry, and {count} families have nothing to drink.",
    "{count} families at {place} need food and water.",
    "Nous avons faim à {place}. Nous sommes {count} familles.",
    "Necesitamos comida para {count} niños en {place}.",
    "Our house at {place} fell down. We need {count} tents.",
    "Nou dòmi nan lari nan {place}, nou bezwen {count} prela.",
    "My sister is missing since the storm. She was last seen at {place}.",
    "The generator at {place} will be out of fuel in {count} hours.",
    "We need {count} cans of diesel for the truck at {place}.",
    "The road to {place} is open again.",
    "Thank you for coming to {place} yesterday.",
    "Merci beaucoup à toute l'équipe de {place}.",
    "When does the office at {place} open?",
    "¿Hay clases mañana en {place}?",
    "The meeting at {place} has moved to {count} o'clock.",
]


def write_practice_inbox(output: Path, *, force: bool = False) -> int:
    """Write the inbox, which is the same on every run, and return its number of messages."""
    random = Random(42)
    messages = [
        random.choice(_SENTENCES).format(place=random.choice(_PLACES), count=random.randint(2, 9))
        for _ in range(_MESSAGES)
    ]
    tickets = [f"practice-{number:03}" for number in range(1, _MESSAGES + 1)]
    write = writer_for(output, layout=Layout(wrapped=[1]))
    with writing_output(output, force=force) as draft, draft.open("wb") as file:
        write(file, ["Ticket", "Message"], [[tickets, messages]])
    return _MESSAGES
