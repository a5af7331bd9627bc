# `seconds` is a rough cost, which orders the steps.
format: 1
teleoperate: Take hold of the {side} leader.
playbooks:
  - verb: reseat
    applies_to: [can_adapter, can_wire, usb_cable]
    text: Reseat the {part}. Pull it out at both ends, and push it firmly home.
    seconds: 20
    cures: [unplugged, frozen]
  - verb: replace
    applies_to: [can_wire, usb_cable]
    text: Replace the {part} with a spare.
    seconds: 90
    cures: [unplugged, frozen, broken_cable]
  - verb: replace
    applies_to: [can_adapter, camera]
    text: Replace the {part} with a spare, in the same socket.
    seconds: 240
    cures: [dead_unit, unplugged, frozen]
  - verb: swap
    applies_to: [left_wrist_camera]
    text: Swap the two wrist cameras, so that each is on the other arm.
    seconds: 240
    cures: [crossed]
  - verb: inspect
    applies_to: [arm]
    text: Is the status light of the {part} lit or dark?
    seconds: 10
    answers: {dark: [unpowered], lit: []}
  - verb: power_on
    applies_to: [arm]
    text: Power on the {part}. Put it near its start pose, check its lead, and switch it on.
    seconds: 45
    cures: [unpowered]
  - verb: power_cycle
    applies_to: [left_follower, right_follower]
    text: Support the {part}, which will drop. Switch it off and on again.
    seconds: 90
    cures: [stopped, unpowered]
