import pytest

from spine_lab.adapters import Workspace
from spine_lab.engine.errors import InputError


@pytest.mark.parametrize("path", ["../secret", "link", "folder/../../secret"])
def test_nothing_outside_is_written(tmp_path, path):
    (tmp_path / "secret").write_text("mine")
    (tmp_path / "workspace").mkdir()
    (tmp_path / "workspace/link").symlink_to(tmp_path / "secret")
    with pytest.raises(InputError, match="outside the workspace"):
        Workspace(tmp_path / "workspace").write(path, "theirs")
    assert (tmp_path / "secret").read_text() == "mine"


def test_outputs_and_litter_are_not_among_the_files(tmp_path):
    workspace = Workspace(tmp_path)
    for path in ("a.py", "run/x.ppm", "__pycache__/a.pyc", "src/.ipynb_checkpoints/b.py", "src/b"):
        workspace.write(path, "text")
    assert workspace.files(ignore=["run"]) == ["a.py", "src/b"]
