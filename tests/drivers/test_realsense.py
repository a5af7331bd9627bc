import numpy as np
import PIL.Image

from spine_lab.adapters import Frame
from spine_lab.drivers.realsense import save_preview


def test_a_preview_holds_the_latest_frame_and_nothing_of_a_larger_one_before_it(tmp_path):
    path, rng = tmp_path / "run" / "top.ppm", np.random.default_rng(0)
    for shape in [(36, 48, 3), (480, 640, 3), (6, 8, 3), (6, 8, 3)]:
        pixels = rng.integers(256, size=shape, dtype=np.uint8)
        save_preview(Frame(0, pixels.copy), path)
        PIL.Image.fromarray(pixels).save(tmp_path / "by_pillow.ppm")
        assert path.read_bytes() == (tmp_path / "by_pillow.ppm").read_bytes()
    assert list(path.parent.iterdir()) == [path]


def test_a_viewer_that_is_half_way_through_a_preview_gets_one_whole_frame(tmp_path):
    path = tmp_path / "top.ppm"
    dark, bright = (np.full((36, 48, 3), level, np.uint8) for level in (0, 255))
    save_preview(Frame(0, dark.copy), path)
    whole = path.read_bytes()
    with path.open("rb", buffering=0) as viewer:
        first_half = viewer.read(len(whole) // 2)
        save_preview(Frame(1, bright.copy), path)
        assert first_half + viewer.read() == whole
