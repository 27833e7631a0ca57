"""MEDIC's label files, and the classes of its four tasks."""

FILES = {"train": "MEDIC_train.tsv", "validation": "MEDIC_dev.tsv", "test": "MEDIC_test.tsv"}
CLASSES = {
    "disaster_types": [
        "earthquake",
        "fire",
        "flood",
        "hurricane",
        "landslide",
        "not_disaster",
        "other_disaster",
    ],
    "informative": ["informative", "not_informative"],
    "humanitarian": [
        "affected_injured_or_dead_people",
        "infrastructure_and_utility_damage",
        "not_humanitarian",
        "rescue_volunteering_or_donation_effort",
    ],
    "damage_severity": ["little_or_none", "mild", "severe"],
}
