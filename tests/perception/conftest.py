import numpy as np
import pytest
from scipy import ndimage

from spine_lab.hardware.perception.frame import Frame, Intrinsics
from spine_lab.sim.depth_camera import record_yard


@pytest.fixture(scope="session")
def by_colour():
    """A detector for the simulated yard, where barrels are blue and crates are red."""

    def detect(image, labels):
        for label, channel in {"barrel": 2, "crate": 0}.items():
            is_own = image[..., channel] > 0.55 * image.sum(axis=2)
            for rows, columns in ndimage.find_objects(ndimage.label(is_own)[0]):
                if label in labels:
                    yield label, (columns.start, rows.start, columns.stop, rows.stop), 0.9

    return detect


@pytest.fixture(scope="session")
def yard(tmp_path_factory):
    return record_yard(tmp_path_factory.mktemp("a yard"))


@pytest.fixture(scope="session")
def view():
    """Return a simulated camera's Frame, and the geom of each pixel."""

    def take(camera, position, yaw):
        colour, depth, geoms = camera.capture(position, yaw)
        pose = np.eye(4)
        pose[:3, :3], pose[:3, 3] = camera.axes(yaw), position
        size, focal = (camera.width, camera.height), camera.focal
        intrinsics = Intrinsics(*size, focal, focal, (size[0] - 1) / 2, (size[1] - 1) / 2)
        return Frame(colour, depth, intrinsics, pose), geoms

    return take
