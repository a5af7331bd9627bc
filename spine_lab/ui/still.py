"""A still picture of a cycle's arms, for where no script may run. It needs no OpenGL."""

import math

import numpy as np
import PIL.Image

from spine_lab.sim.physics.bodies import Bodies
from spine_lab.sim.physics.model import Scene, Viewpoint
from spine_lab.ui.rig_model import Json
from spine_lab.ui.runs import as_data_url

WIDTH, HEIGHT = 560, 350
FIELD_OF_VIEW = math.radians(48)


def still(scene: Scene, run: Json, azimuth: float) -> str:
    """Return a data URL of the followers as they were last read, seen from some direction."""
    arms, points = {}, []
    for side, mount in scene.arms.items():
        pose = list(mount.rest)
        for channel in run["channels"]:
            index, (_, values, _) = channel["index"], channel["follower"]
            if channel["arm"] == side and index in range(len(pose)) and values:
                pose[index] = values[-1]
        arms[side], model = mount.model_copy(update={"rest": pose}), mount.load()
        joints = (frame[:3, 3] for frame in model.frames(pose))
        points += [np.add(mount.at, p) for p in (np.zeros(3), *joints, model.fingertips(pose))]
    low, high = np.min(points, axis=0), np.max(points, axis=0)
    centre, distance = (low + high) / 2, 1.7 * np.linalg.norm(high - low)
    at = centre + distance * np.array([math.cos(azimuth), math.sin(azimuth), 0.45])
    viewpoint = Viewpoint(at=at.tolist(), toward=centre.tolist(), up=(0, 0, 1))
    bodies = Bodies(scene.model_copy(update={"arms": arms, "cameras": {}}), "mujoco")
    return as_data_url(PIL.Image.fromarray(bodies.render(viewpoint, WIDTH, HEIGHT, FIELD_OF_VIEW)))
