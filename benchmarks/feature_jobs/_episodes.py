"""Makes up episodes of a working SO-101, and writes them in the formats that users have."""

import json
import shutil
from pathlib import Path

import numpy as np

JOINTS = ["shoulder_pan", "shoulder_lift", "elbow_flex", "wrist_flex", "wrist_roll"]
FPS = 30
TIMES = np.arange(30 * FPS) / FPS
TICK = 2 * np.pi / 4096
DISTINCT = 10
"""Later episodes repeat so many, which keeps the writing short."""

Episode = tuple[np.ndarray, np.ndarray]


def episodes(count: int, seed: int) -> list[Episode]:
    """Return commands and readings of 30 s each. The readings trail by about 0.1 s."""
    rng, made = np.random.default_rng(seed), []
    for _ in range(min(count, DISTINCT)):
        rates, phases = rng.uniform(0.3, 2.5, (2, len(JOINTS), 3))
        commanded, late = (
            0.3 * np.sin((TIMES - lag_s)[:, None, None] * rates + 3 * phases).sum(axis=2)
            for lag_s in (0, 0.1)
        )
        measured = late + rng.normal(0, TICK, late.shape)
        made.append((TICK * np.round(commanded / TICK), TICK * np.round(measured / TICK)))
    return [made[number % DISTINCT] for number in range(count)]


def write_dataset(folder: Path, recorded: list[Episode], version: str = "v3.0") -> None:
    """Write a LeRobot dataset: in one file, or before v3.0 in one for each episode."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    feature = {"dtype": "float32", "shape": [len(JOINTS)], "names": JOINTS}
    features = {"action": feature, "observation.state": feature}
    info = {"codebase_version": version, "fps": FPS, "robot_type": "so101", "features": features}
    for part in ("meta", "data"):
        (folder / part).mkdir(parents=True)
    (folder / "meta/info.json").write_text(json.dumps(info))
    tables = [
        pa.table(
            {
                name: pa.FixedSizeListArray.from_arrays(poses.astype("f4").ravel(), len(JOINTS))
                for name, poses in zip(features, episode, strict=True)
            }
            | {"timestamp": TIMES, "episode_index": np.full(len(TIMES), number)}
        )
        for number, episode in enumerate(recorded)
    ]
    for number, table in enumerate([pa.concat_tables(tables)] if version >= "v3" else tables):
        pq.write_table(table, folder / f"data/file-{number:06}.parquet")


def write_bags(folder: Path, recorded: list[Episode]) -> None:
    """Write an MCAP file for each episode."""
    from spine_lab.study.recordings.mcap_writer import writing

    for number, (commanded, measured) in enumerate(recorded):
        path = folder / f"{number}.mcap"
        if number >= DISTINCT:
            shutil.copy(folder / f"{number % DISTINCT}.mcap", path)
            continue
        with writing(path) as out:
            for time, command, reading in zip(TIMES, commanded, measured, strict=True):
                out.joints(["joint_commands"], time, JOINTS, command)
                out.joints(["joint_states"], time, JOINTS, reading)
