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
  alarm: {applies_to: [controller, can_arm, servo_chain], breaks: alarm, prior: 0.01, text: has an alarm}
  loose_contact: {applies_to: [ethernet_cable, servo_wire, can_wire], breaks: steady, prior: 0.003, text: has a loose contact}
  worn_cable: {applies_to: [ethernet_cable, servo_wire, can_wire, usb_cable], breaks: steady, prior: 0.005, text: is worn and loses messages}
  brownout: {applies_to: [can_arm, servo_chain], breaks: steady, prior: 0.003, text: has a supply that cuts out}
  drops_off: {applies_to: [usb_cable], breaks: attached, prior: 0.008, text: has a loose contact}
  shared_hub: {applies_to: [usb_cable], breaks: unshared, prior: 0.01, text: shares a hub that has no bandwidth to spare}
  covered: {applies_to: [camera], breaks: view, prior: 0.01, text: is covered}
  bad_sensor: {applies_to: [camera], breaks: quiet, prior: 0.002, text: has a failing sensor}
  noisy: {applies_to: [can_arm, servo_chain], breaks: quiet, prior: 0.003, text: has a noisy encoder}
  slipped: {applies_to: [can_arm, servo_chain], breaks: calibrated, prior: 0.005, text: has an encoder that has slipped}
  dead_arm: {applies_to: [controller, can_arm, servo_chain], breaks: connected, prior: 0.001, text: has failed}
  sluggish: {applies_to: [servo_chain], breaks: prompt, prior: 0.003, text: obeys late}
  worn: {applies_to: [controller, can_arm, servo_chain], breaks: follows, prior: 0.003, text: has a worn or jammed drive}
  dead_servo: {applies_to: [servo_chain], breaks: complete, prior: 0.003, text: has a servo that has failed}
  new_servo: {applies_to: [servo_chain], breaks: complete, prior: 0.0005, text: has a servo with the wrong id}
  mixed_ids: {applies_to: [servo_chain], breaks: numbered, prior: 0.002, text: has servos with each other's ids}
  wrong_mode: {applies_to: [controller, can_arm], breaks: mode, prior: 0.005, text: is not in the mode or role that the rig needs}
  bus_off: {applies_to: [can_adapter], breaks: alarm, prior: 0.005, text: has stopped after too many errors}
  congested: {applies_to: [switch], breaks: prompt, prior: 0.004, text: holds messages back}
  open_loop: {applies_to: [estop], breaks: released, prior: 0.006, text: has a loose plug}
  dead_button: {applies_to: [estop], breaks: released, prior: 0.002, text: has failed}

playbooks:
  - verb: reseat
    applies_to: [ethernet_cable, usb_cable, servo_wire, can_wire, can_adapter]
    text: Reseat the {part}. Pull it out at both ends, and push it firmly home.
    seconds: 20
    cures: [unplugged, frozen, slow_link, loose_contact, drops_off, bus_off]
  - verb: replace
    applies_to: [ethernet_cable, usb_cable, servo_wire, can_wire]
    text: Replace the {part} with a spare.
    seconds: 90
    cures: [unplugged, frozen, slow_link, loose_contact, drops_off, broken_cable, worn_cable]
  - verb: replace
    applies_to: [serial_adapter, can_adapter, camera]
    text: Replace the {part} with a spare, in the same socket.
    seconds: 240
    cures: [dead_unit, frozen, bus_off, bad_sensor]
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
    applies_to: [controller, can_arm, servo_chain]
    text: Support the {part}, which may drop. Switch it off and on again.
    seconds: 120
    cures: [alarm, unpowered]
  - verb: power_cycle
    applies_to: [switch]
    text: Unplug whatever else is on the {part}, and switch it off and on again.
    seconds: 60
    cures: [congested, unpowered]
  - verb: reseat
    applies_to: [estop]
    text: Reseat the plug of the emergency stop.
    seconds: 20
    cures: [open_loop]
  - verb: replace
    applies_to: [estop]
    text: Replace the emergency stop with a spare.
    seconds: 120
    cures: [open_loop, dead_button, latched]
  - verb: restore
    applies_to: [controller, can_arm]
    text: Set the {part} to the mode or role that the rig needs, as its manual says.
    seconds: 180
    cures: [wrong_mode]
  - verb: move
    applies_to: [usb_cable]
    text: Move the {part} to a USB 3 socket of its own on the computer, with no hub.
    seconds: 40
    cures: [shared_hub]
  - verb: service
    applies_to: [camera]
    text: Take off or clear away whatever covers the lens of the {part}.
    seconds: 15
    cures: [covered]
  - verb: calibrate
    applies_to: [can_arm, servo_chain]
    text: Calibrate the {part} at its start pose, as its manual says.
    seconds: 300
    cures: [slipped]
  - verb: restore
    applies_to: [servo_chain]
    text: Give each servo of the {part} the id of its joint, as its manual says.
    seconds: 180
    cures: [new_servo, mixed_ids]
  - verb: service
    applies_to: [controller, can_arm, servo_chain]
    text: Service the {part}. Check its supply and its servos, and mend or replace what is worn.
    seconds: 600
    cures: [brownout, noisy, dead_arm, sluggish, worn, dead_servo]

signatures:
  - {pattern: 'timed out|Network is unreachable|: error!', parts: [controller]}
  - {pattern: 'could not open port|Failed to set torque|motor check failed|Failed to sync read', parts: [servo_chain]}
  - {pattern: 'detected CAN modules|USB port .* is not in|CAN (socket|port) ', parts: [can_adapter]}
  - {pattern: "No device connected|Couldn't resolve requests|is NOT found|Frame didn't arrive", parts: [camera]}
