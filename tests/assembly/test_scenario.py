import pytest

import spine_lab as sl


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("rig: ur5", "rig: unknown rig 'ur5'; choose from: koch, piper, rover, so101"),
        ("rig: piper\nfault: []", "unknown field 'fault'; choose from: format, rig, description"),
        ("rig: piper\nfaults: [{kind: frozen}]", "faults[0].target: Field required"),
        (
            "rig: piper\nfaults: [{kind: latched, target: estop}]",
            "faults[0]: unknown kind 'latched'; choose from: unplugged",
        ),
        (
            "rig: piper\nfaults: [{kind: frozen, target: arm}]",
            "unknown target 'arm'; choose from: front_camera",
        ),
    ],
)
def test_a_malformed_scenario_names_the_file_the_field_and_the_choices(tmp_path, text, message):
    path = tmp_path / "mine.yaml"
    path.write_text(text)
    with pytest.raises(sl.InputError) as error:
        sl.load_scenario(path)
    assert str(error.value).startswith(f"{path}: ")
    assert message in str(error.value)


def test_an_unknown_id_lists_the_known_ones():
    with pytest.raises(sl.InputError, match="choose from: D-HW1, D-HW2"):
        sl.load_scenario("D-HW9")


def test_a_twin_never_overwrites_a_folder(tmp_path):
    (tmp_path / "thesis.tex").write_text("years")
    with pytest.raises(sl.InputError, match="not an empty folder"):
        sl.Twin("piper", folder=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.tex"]


def test_twins_without_a_folder_get_one_each(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert [sl.Twin("PiPER").folder.name for _ in range(2)] == ["piper-1", "piper-2"]
