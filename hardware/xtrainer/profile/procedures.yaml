# `seconds` is a rough cost, which orders the steps.
format: 1
teleoperate: On the {side} leader, tap button A to unlock it, and hold A for over a second to start following.
playbooks:
  - verb: reseat
    applies_to: [ethernet_cable, usb_cable, servo_wire]
    text: Reseat the {part}. Pull it out at both ends, and push it firmly home.
    seconds: 20
    cures: [unplugged, frozen, slow_link]
  - verb: replace
    applies_to: [ethernet_cable, usb_cable, servo_wire]
    text: Replace the {part} with a spare.
    seconds: 90
    cures: [unplugged, frozen, slow_link, broken_cable]
  - verb: replace
    applies_to: [serial_adapter, camera]
    text: Replace the {part} with a spare, in the same socket.
    seconds: 240
    cures: [dead_unit, frozen]
  - verb: swap
    applies_to: [left_wrist_camera]
    text: Swap the two wrist cameras, so that each is on the other arm.
    seconds: 240
    cures: [crossed]
  - verb: inspect
    applies_to: [switch, arm, gripper]
    text: Is the status light of the {part} lit or dark?
    seconds: 10
    answers: {dark: [unpowered], lit: []}
  - verb: power_on
    applies_to: [switch, arm, gripper]
    text: Power on the {part}. Check its lead, switch it on, and wait for its light.
    seconds: 45
    cures: [unpowered]
  - verb: release
    applies_to: [estop]
    text: Release the emergency stop. Make sure that the arms are clear, then twist it until it pops up.
    seconds: 15
    cures: [latched]
  - verb: power_cycle
    applies_to: [left_follower, right_follower]
    text: Switch the controller of the {part} off and on again, and wait for its light.
    seconds: 120
    cures: [alarm, unpowered]
