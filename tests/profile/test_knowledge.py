import pickle
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

import spine_lab as sl
from spine_lab.debug import playbook
from spine_lab.debug.events import Suspect
from spine_lab.devices.findings import Id
from spine_lab.profile import load_profile
from spine_lab.sim.rig import rig_folder

OWN_STEP = """
playbooks:
  - {verb: reseat, applies_to: [usb_cable], text: Wiggle it., seconds: 5, cures: [unplugged]}
"""


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(rig_folder("xtrainer") / "profile", tmp_path / "profile")


def test_a_step_of_the_profiles_own_replaces_the_devices_on_those_parts_alone(folder):
    (folder / "procedures.yaml").write_text(OWN_STEP)
    actions = playbook.actions(load_profile(folder))
    by_key = {action.key: action for action in actions}
    assert len(by_key) == len(actions)
    own = by_key["reseat", "top_camera_cable"]
    assert (own.step.text, "frozen:top_camera" in own.cures) == ("Wiggle it.", True)
    assert by_key["reseat", "control_cable"].step.text.startswith("Reseat the control cable")


def test_a_profile_can_do_without_what_the_devices_know(folder):
    (folder / "procedures.yaml").write_text(f"from_devices: false{OWN_STEP}")
    assert {action.step.text for action in playbook.actions(load_profile(folder))} == {"Wiggle it."}


def test_a_step_that_cannot_be_done_on_one_part_is_still_offered_on_another(make_twin):
    twin = make_twin("xtrainer", "unplugged top_camera_cable", "unplugged left_leader_cable")
    (twin.folder / "profile/procedures.yaml").write_text(OWN_STEP)
    sl.doctor(twin.folder / "profile")
    case = sl.Case(twin)
    first, second = case.start().next, case.proceed(done=False).next
    assert (first.text, second.text) == ("Wiggle it.", "Wiggle it.")
    assert {first.target, second.target} == {"top_camera_cable", "left_leader_cable"}


@given(st.from_regex(r"\w+", fullmatch=True), st.from_regex(r"[\w./ ]+", fullmatch=True))
def test_an_id_keeps_its_parts_through_a_journal_and_a_pickle(kind, subject):
    made = Suspect(id=Id(kind, subject, "3f2a"), part="", text="", probability=1)
    for read in (
        Suspect.model_validate_json(made.model_dump_json()),
        pickle.loads(pickle.dumps(made)),
    ):
        assert (read.id, read.id.kind, read.id.subject) == (f"{kind}:{subject}:3f2a", kind, subject)
