"""Synthetic texts in the formats of the real files, with those files' quirks."""

import csv
import gzip
import io
import tarfile
from collections.abc import Iterable, Mapping, Sequence
from random import Random
from typing import Any

from reliefbench.datasets import floods, mdrm, openi, tweets

CUES = {
    "request": ["we are asking for", "please send", "we urgently need"],
    "water": ["drinking water", "clean water", "a water tank"],
    "food": ["rice and beans", "food parcels", "hot meals"],
    "shelter": ["tents", "a dry roof", "plastic sheets"],
    "medical_help": ["a doctor", "bandages", "a nurse"],
    "floods": ["the river is rising", "the streets are flooded", "mud everywhere"],
}
NEEDS = ["water", "food", "shelter", "medical_help"]
_FILLER = "near the old market since last night in our village by school bridge today".split()  # noqa: SIM905
_CHATTER = ["happy birthday", "the match starts soon", "what a lovely song", "see you at the café"]
_NOISE = 0.06
# On a new event people have other words for the same needs.
_NEW_WORDS = {"water": "dlo", "drinking": "bwè", "clean": "pwòp", "tank": "sitèn", "doctor": "doktè"}
_NEW_WORDS |= {
    "food": "manje",
    "meals": "manje",
    "rice": "diri",
    "beans": "pwa",
    "tents": "tant",
    "dry": "sèk",
}


def message(random: Random, labels: Iterable[str]) -> str:
    """A cue for each label, among filler. Now and then one is missing, so that no model is perfect."""
    cues = [random.choice(CUES[label]) for label in labels if random.random() > _NOISE]
    words = (cues or [random.choice(_CHATTER)]) + random.sample(_FILLER, random.randint(3, 7))
    random.shuffle(words)
    return " ".join(words).capitalize()


def in_new_words(text: str) -> str:
    """A message as it might be written in a new event."""
    return " ".join(_NEW_WORDS.get(word, word) for word in text.lower().split())


def delimited(rows: Iterable[Sequence[Any]], encoding: str = "utf-8", **dialect: Any) -> bytes:
    """The bytes of a CSV file with these rows."""
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


def archive(members: Mapping[str, bytes]) -> bytes:
    """The bytes of a .tar.gz file with these members, the same on every run."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as tar:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return gzip.compress(packed.getvalue(), mtime=0)


def mdrm_files(random: Random) -> dict[str, bytes]:
    """The three files of the disaster messages, with a broken cell, a blank message and a repeated row."""
    files = {}
    number = 0
    for (split, name), size in zip(mdrm.FILES.items(), (400, 80, 120), strict=True):
        rows: list[list[Any]] = []
        for _ in range(size):
            related = random.choices([0, 1, 2], [22, 76, 2])[0]
            cued = [label for label in CUES if related == 1 and random.random() < 0.3]
            labels = dict.fromkeys(cued, 1) | {
                "related": related,
                "aid_related": int(bool(set(cued) & set(NEEDS))),
            }
            labels["offer"] = int(split == "test" and related == 1 and random.random() < 0.1)
            genre = random.choice(["direct", "news", "social"])
            number += 1
            rows.append(
                [
                    number,
                    split,
                    message(random, cued),
                    "",
                    genre,
                    *(labels.get(label, 0) for label in mdrm.LABELS),
                ]
            )
        rows[1][2] = "#NAME?"
        rows[2][2] = "   "
        rows[4][:3] = rows[3][:3]
        files[name] = delimited(
            [["id", "split", "message", "original", "genre", *mdrm.LABELS], *rows], "utf-8-sig"
        )
    return files


def tweets_files(random: Random) -> dict[str, bytes]:
    """The file of tweets, in Latin-1 and with carriage returns for line ends."""
    rows: list[list[Any]] = [["_unit_id", "choose_one", "keyword", "location", "text"]]
    for number in range(240):
        choice = random.choices(tweets.CHOICES, [1, 55, 44])[0]
        text = message(random, random.sample(list(CUES), 1) if choice == "Relevant" else [])
        text += random.choice(["", ",\nmore soon", f" http://example.org/{number}"])
        rows.append([1000 + number, choice, random.choice(["", "storm", "blaze", "flood%20wave"]), "", text])
    rows[2][4] = rows[1][4]
    return {tweets.FILE: delimited(rows, "latin-1", lineterminator="\r", quoting=csv.QUOTE_NONNUMERIC)}


def floods_files(random: Random) -> dict[str, bytes]:
    """The table of floods, with its two header rows and many empty descriptions."""
    rows: list[list[Any]] = [["", "", "Impact Category", "", ""], ["ID", "Description", "1", "2", "3"]]
    for number in range(200):
        impact = random.choices([0, 1, 2, 3], [1, 10, 4, 2])[0]
        description = message(random, ["floods", "shelter"] if impact > 1 else [])
        text = random.choices([description, "", "Severe", "0"], [12, 5, 1, 1])[0]
        rows.append([f"M{number}", text, *("1" if impact == level else "" for level in (1, 2, 3))])
    return {floods.FILE: delimited(rows, "utf-8-sig")}


def openi_files(random: Random) -> dict[str, bytes]:
    """The archive of X-ray reports, each of which also denies a finding."""
    members = {}
    for number in range(1, 241):
        found = random.sample(openi.HEADINGS[1:], random.choice([0, 1, 1, 2]))
        denied = random.choice([heading for heading in openi.HEADINGS[1:] if heading not in found])
        findings = " ".join([*(f"Signs of {heading.lower()}." for heading in found), f"No {denied.lower()}."])
        impression = "Follow up in XXXX." if found else "Nothing of note."
        majors = [f"{heading}/mild" for heading in found] or ["normal"]
        if number % 60 == 0:
            majors = ["No Indexing"]
        sections = {"INDICATION": "Cough."}
        if number % 80 != 1:
            sections |= {"FINDINGS": findings, "IMPRESSION": impression}
        abstract = "".join(
            f'<AbstractText Label="{label}">{text}</AbstractText>' for label, text in sections.items()
        )
        mesh = "".join(f"<major>{major}</major>" for major in majors)
        members[f"ecgen-radiology/{number}.xml"] = (
            f"<eCitation><Abstract>{abstract}</Abstract><MeSH>{mesh}</MeSH></eCitation>".encode()
        )
    return {openi.FILE: archive(members)}


def spreadsheets(random: Random) -> dict[str, bytes]:
    """A team's labelled messages from four events, two inboxes with no labels, and a returned sheet."""
    labelled: list[list[Any]] = [["Message", "Needs", "Event", "Received"]]
    for number in range(240):
        needs = random.sample(NEEDS, random.choice([1, 1, 2]))
        event, day = divmod(number, 60)
        received = f"2025-{3 * event + 1:02}-{day // 3 + 1:02}"
        labelled.append([message(random, needs), ";".join(needs), f"Event {'ABCD'[event]}", received])
    inbox = [
        ["Ticket", "Message"],
        *([f"{n:03}", message(random, random.sample(NEEDS, 1))] for n in range(1, 9)),
    ]
    today = []
    for number in range(1, 301):
        needs = random.sample(NEEDS, 1)
        answers = ["yes" if need in needs else "no" for need in NEEDS]
        today.append([f"{number:03}", in_new_words(message(random, needs)), *answers, "random"])
    return {
        "messages.csv": delimited(labelled),
        "inbox.csv": delimited(inbox),
        "today.csv": delimited([inbox[0], *(row[:2] for row in today)]),
        "returned.csv": delimited([[*inbox[0], *NEEDS, "picked_as"], *random.sample(today, 50)]),
    }
