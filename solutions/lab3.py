"""Lab 3: a readiness check and a playbook."""

from contextlib import closing

from spine_lab.drivers.canopen import Drive
from spine_lab.drivers.realsense import Camera


def radio_is_up(host):
    return any(link.name == "eth1" and link.carrier and link.addresses for link in host.links())


def camera_sees(host):
    if not (cameras := host.cameras()):
        return False
    try:
        with closing(Camera(host, cameras[0].serial, 15)) as camera:
            return camera.wait_for_frame(2).pixels().max() > 16
    except OSError:
        return False


def drive_is_steady(host):
    try:
        with closing(Drive(host, "can_drive", 1)) as drive:
            until = host.now() + 5
            while host.now() < until:
                if drive.latest(0.3) is None:
                    return False
    except OSError:
        return False
    return True


camera_profile = """
failure_modes:
  unplugged: {applies_to: [camera_cable], breaks: connected, prior: 0.03, text: is loose}
  broken_cable: {applies_to: [camera_cable], breaks: connected, prior: 0.01, text: is broken}
  bad_contact: {applies_to: [camera_cable], breaks: attached, prior: 0.01, text: cuts out}
  frozen: {applies_to: [camera], breaks: stream, prior: 0.02, text: has frozen}
  covered: {applies_to: [camera], breaks: view, prior: 0.02, text: is covered}
  dead: {applies_to: [camera], breaks: connected, prior: 0.004, text: has failed}

playbooks:
  - verb: reseat
    applies_to: [camera_cable]
    text: Reseat the {part}.
    seconds: 20
    cures: [unplugged, bad_contact, frozen]
  - verb: replace
    applies_to: [camera_cable]
    text: Replace the {part}.
    seconds: 90
    cures: [unplugged, bad_contact, frozen, broken_cable]
  - verb: service
    applies_to: [camera]
    text: Clear the lens of the {part}.
    seconds: 15
    cures: [covered]
  - verb: replace
    applies_to: [camera]
    text: Replace the {part}.
    seconds: 240
    cures: [dead]
"""
