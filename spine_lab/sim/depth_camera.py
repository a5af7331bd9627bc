"""A colour and depth camera in a MuJoCo scene, by ray casting, and a recording to try it on."""

import math
from pathlib import Path

import mujoco
import numpy as np
import PIL.Image
import yaml
from numpy.typing import NDArray

YARD = """
<mujoco><worldbody>
  <geom type="plane" size="40 40 1" rgba=".55 .56 .5 1"/>
  <geom type="box" pos="0 6 1.5" size="14 .1 1.5" rgba=".72 .69 .62 1"/>
  <geom type="box" pos="9 0 1.5" size=".1 14 1.5" rgba=".66 .64 .6 1"/>
  <geom type="cylinder" pos="-.6 1.6 1.2" size=".06 1.2" rgba=".25 .25 .25 1"/>
  <geom name="barrel 1" type="cylinder" pos="1 4 .45" size=".25 .45" rgba=".1 .3 .9 1"/>
  <geom name="barrel 2" type="cylinder" pos="1.7 3.3 .45" size=".25 .45" rgba=".1 .3 .9 1"/>
  <geom name="crate 1" type="box" pos="4.5 1.5 .25" size=".25 .25 .25" rgba=".9 .15 .1 1"/>
</worldbody></mujoco>
"""

_SKY, _SUN = (190, 210, 225), np.array([-0.5, -0.4, 0.77])


class DepthCamera:
    """A level pinhole camera. `field_of_view` is from side to side, in degrees."""

    def __init__(
        self, scene: str, width: int = 240, height: int = 160, field_of_view: float = 75
    ) -> None:
        self.model = mujoco.MjModel.from_xml_string(scene)
        self._data = mujoco.MjData(self.model)
        mujoco.mj_forward(self.model, self._data)
        self.width, self.height = width, height
        self.focal = width / 2 / math.tan(math.radians(field_of_view) / 2)

    def axes(self, yaw: float) -> NDArray[np.float64]:
        """Return the optical frame's axes in the world, as columns: right, down and ahead."""
        cos, sin = math.cos(yaw), math.sin(yaw)
        return np.array([(sin, -cos, 0), (0, 0, -1), (cos, sin, 0)]).T

    def capture(
        self, position: tuple[float, float, float], yaw: float
    ) -> tuple[NDArray[np.uint8], NDArray[np.float64], NDArray[np.int32]]:
        """Return the RGB image, the depths in metres (NaN for the sky), and each pixel's geom."""
        row, column = np.indices((self.height, self.width)).reshape(2, -1)
        right, down = column - (self.width - 1) / 2, row - (self.height - 1) / 2
        rays = np.column_stack([right, down, np.full(len(row), self.focal)]) @ self.axes(yaw).T
        lengths = np.linalg.norm(rays, axis=1)
        rays /= lengths[:, None]
        geoms, ranges = np.empty(len(rays), np.int32), np.empty(len(rays))
        from_camera = np.array(position, float), rays.ravel(), None, True, -1
        mujoco.mj_multiRay(
            self.model, self._data, *from_camera, geoms, ranges, None, len(rays), 1e3
        )
        is_hit = (geoms >= 0)[:, None]
        shade = np.exp(-ranges / 40)[:, None]
        colour = np.where(is_hit, 255 * self.model.geom_rgba[geoms, :3] * shade, _SKY)
        depth = np.where(geoms >= 0, ranges * self.focal / lengths, np.nan)
        shape = self.height, self.width
        return (
            colour.astype(np.uint8).reshape(*shape, 3),
            depth.reshape(shape),
            geoms.reshape(shape),
        )


def record_yard(folder: str | Path) -> Path:
    """Write a simulated drive past two blue barrels and a red crate, as a folder of images.

    The barrels stand at (1, 4) and (1.7, 3.3), and the crate at (4.5, 1.5). Each is 0.5 m wide.
    """
    folder, camera, lines = Path(folder), DepthCamera(YARD), ["# frame x y z qx qy qz qw"]
    for name in ("rgb", "depth"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    for number in range(10):
        position, yaw = (-3 + 0.5 * number, -1 + 0.01 * number**2, 0.7), 0.4 + 0.07 * number
        colour, depth, _ = camera.capture(position, yaw)
        millimetres = np.nan_to_num(1000 * depth).astype(np.uint16)
        PIL.Image.fromarray(colour).save(folder / "rgb" / f"{number:03}.png")
        PIL.Image.fromarray(millimetres).save(folder / "depth" / f"{number:03}.png")
        mujoco.mju_mat2Quat(turn := np.zeros(4), camera.axes(yaw).ravel())
        lines.append(
            " ".join([str(number), *(f"{v:.5f}" for v in (*position, *np.roll(turn, -1)))])
        )
    (folder / "poses.txt").write_text("\n".join(lines) + "\n")
    focal, cx, cy = camera.focal, (camera.width - 1) / 2, (camera.height - 1) / 2
    calibration = {
        "image_width": camera.width,
        "image_height": camera.height,
        "camera_matrix": {"data": [round(focal, 3), 0, cx, 0, round(focal, 3), cy, 0, 0, 1]},
    }
    (folder / "camera.yaml").write_text(yaml.safe_dump(calibration, default_flow_style=None))
    return folder
