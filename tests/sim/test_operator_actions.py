import pytest

from spine_lab.engine.errors import InputError


def serials(twin):
    with twin.stage() as stage:
        return {camera.serial for camera in stage.host.cameras()}


def test_only_the_right_step_on_the_right_part_mends_a_broken_cable(make_twin):
    twin = make_twin("piper", "broken front_camera_cable")
    twin.do("reseat", "front_camera_cable")
    twin.do("replace", "left_wrist_camera_cable")
    assert len(serials(twin)) == 2
    assert twin.do("inspect", "front_camera_cable").answer == "seated"
    twin.do("replace", "front_camera_cable")
    assert len(serials(twin)) == 3


def test_each_spare_camera_has_a_new_serial_and_they_run_out(make_twin):
    twin = make_twin("piper")
    seen = serials(twin)
    while twin.do("replace", "front_camera").done:
        seen |= serials(twin)
    assert len(seen) == 3 + 4


def test_a_replugged_can_adapter_must_be_set_up_again(make_twin):
    twin = make_twin("piper")
    twin.do("reseat", "left_can_adapter")
    with twin.stage() as stage:
        links = {link.name: link.up for link in stage.host.links() if link.kind == "can"}
    assert links == {"can0": False, "can_right": True}


def test_a_verb_that_does_not_fit_lists_those_that_do(make_twin):
    with pytest.raises(
        InputError, match="choose from: inspect, plug, unplug, reseat, replace, press"
    ):
        make_twin().do("power_on", "estop")
