"""The words that a team's detector and its camera model are known to understand."""

LABELS = (
    *("barrel", "bench", "bicycle", "boat", "box", "bus", "car", "chair", "cone", "container"),
    *("crate", "desk", "dog", "door", "forklift", "generator", "ladder", "pallet", "person"),
    *("pole", "pump", "sign", "table", "tank", "tent", "tractor", "tree", "truck", "valve", "van"),
)

ATTRIBUTES = {
    "colour": ("black", "blue", "green", "grey", "orange", "red", "white", "yellow"),
    "condition": ("damaged", "intact", "injured", "unharmed", "leaking"),
    "state": ("open", "closed", "full", "empty", "running", "stopped"),
}

QUALITIES = {value for values in ATTRIBUTES.values() for value in values}

SYNONYMS = {
    "aircraft": "uav",
    "automobile": "car",
    "bike": "bicycle",
    "broken": "damaged",
    "drone": "uav",
    "drum": "barrel",
    "gray": "grey",
    "hurt": "injured",
    "leaky": "leaking",
    "lorry": "truck",
    "people": "persons",
    "quadcopter": "uav",
    "shut": "closed",
    "undamaged": "intact",
    "wounded": "injured",
}
