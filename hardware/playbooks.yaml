# What the profile builder knows about each kind of part. It copies what applies to a rig.
# The priors and the costs are judgements, not counts.
format: 1
before_motion: The followers are about to move. Is everyone clear of both, with the power switch or the emergency stop in reach?
teleoperate: Take hold of the {side} leader.

failure_modes:
  unplugged: {applies_to: [ethernet_cable, usb_cable, servo_wire, can_wire, can_adapter], breaks: connected, prior: 0.03, text: is unplugged or loose}
  broken_cable: {applies_to: [ethernet_cable, usb_cable, servo_wire, can_wire], breaks: connected, prior: 0.008, text: is broken inside}
  dead_unit: {applies_to: [serial_adapter, can_adapter, camera], breaks: connected, prior: 0.004, text: has failed}
  unpowered: {applies_to: [switch, controller, can_arm, servo_chain], breaks: connected, prior: 0.012, text: has no power}
  frozen: {applies_to: [camera], breaks: stream, prior: 0.02, text: has stopped streaming}
  slow_link: {applies_to: [usb_cable], breaks: bandwidth, prior: 0.02, text: has linked at USB 2 speed}
  crossed: {applies_to: [left_wrist_camera], breaks: side, prior: 0.01, text: is on the wrong arm}
  latched: {applies_to: [estop], breaks: released, prior: 0.03, text: is pressed}
  alarm: {applies_to: [controller, can_arm], breaks: alarm, prior: 0.01, text: has an alarm}

playbooks:
  - verb: reseat
    applies_to: [ethernet_cable, usb_cable, servo_wire, can_wire, can_adapter]
    text: Reseat the {part}. Pull it out at both ends, and push it firmly home.
    seconds: 20
    cures: [unplugged, frozen, slow_link]
  - verb: replace
    applies_to: [ethernet_cable, usb_cable, servo_wire, can_wire]
    text: Replace the {part} with a spare.
    seconds: 90
    cures: [unplugged, frozen, slow_link, broken_cable]
  - verb: replace
    applies_to: [serial_adapter, can_adapter, camera]
    text: Replace the {part} with a spare, in the same socket.
    seconds: 240
    cures: [dead_unit, frozen]
  - verb: swap
    applies_to: [left_wrist_camera]
    text: Swap the two wrist cameras, so that each is on the other arm.
    seconds: 240
    cures: [crossed]
  - verb: inspect
    applies_to: [switch, controller, can_arm, servo_chain]
    text: Is the status light of the {part} lit or dark?
    seconds: 10
    answers: {dark: [unpowered], lit: []}
  - verb: power_on
    applies_to: [switch, controller, can_arm, servo_chain]
    text: Power on the {part}. Check its lead, switch it on, and wait for its light.
    seconds: 45
    cures: [unpowered]
  - verb: release
    applies_to: [estop]
    text: Release the emergency stop. Make sure that the arms are clear, then twist it until it pops up.
    seconds: 15
    cures: [latched]
  - verb: power_cycle
    applies_to: [controller, can_arm]
    text: Support the {part}, which may drop. Switch it off and on again.
    seconds: 120
    cures: [alarm, unpowered]

signatures:
  - {pattern: 'timed out|Network is unreachable|: error!', parts: [controller]}
  - {pattern: 'could not open port|Failed to set torque|motor check failed|Failed to sync read', parts: [servo_chain]}
  - {pattern: 'detected CAN modules|USB port .* is not in|CAN (socket|port) ', parts: [can_adapter]}
  - {pattern: "No device connected|Couldn't resolve requests|is NOT found|Frame didn't arrive", parts: [camera]}
