"""Synthetic files in HumAID's layout, as users' copies have them."""

from random import Random

from reliefbench.datasets.humaid import CLASSES

# In the order of time, which is not that of their names.
EVENTS = ["zeta_floods_2016", "hurricane_yan_2017", "north_fire_2017", "east_quake_2018", "cyclone_ada_2019"]
SIZES = {"train": 30, "dev": 10, "test": 10}


def write_humaid(folder, events=EVENTS):
    """Each class has a word of its own. Beside the events lie joined files and a Mac's litter."""
    random, joined = Random(0), {part: [] for part in SIZES}

    def write(path, lines):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(["tweet_id\ttweet_text\tclass_label", *lines, ""]))

    for number, event in enumerate(events):
        ids = iter(range(9 * 10**17 + number * 5 * 10**16, 10**19))  # from 18 digits to 19
        for part, size in SIZES.items():
            lines = [
                f"{next(ids)}\t{event.split('_')[0]} {label.split('_')[0]} x{random.getrandbits(30)}\t{label}"
                for label in CLASSES * (size // len(CLASSES))
            ]
            file = folder / f"events_set{1 + number % 2}" / event / f"{event}_{part}.tsv"
            write(file, lines)
            file.with_name(f"._{file.name}").write_bytes(b"\0\5\26\7")
            joined[part] += lines
    for part, lines in joined.items():
        write(folder / "all_combined" / f"all_{part}.tsv", lines)
        write(folder / "event_type" / f"flood_{part}.tsv", lines[: SIZES[part]])
    return folder
