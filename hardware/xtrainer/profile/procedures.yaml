# `seconds` is a rough cost, which orders the steps.
format: 1
teleoperate: On the {side} leader, tap button A to unlock it, and hold A for over a second to start following.
playbooks:
  - verb: reseat
    applies_to: [ethernet_cable, usb_cable, servo_wire]
    text: Reseat the {part}. Pull it out at both ends, and push it firmly home.
    seconds: 20
    cures: [unplugged, frozen, slow_link, loose_contact, drops_off]
  - verb: replace
    applies_to: [ethernet_cable, usb_cable, servo_wire]
    text: Replace the {part} with a spare.
    seconds: 90
    cures: [unplugged, frozen, slow_link, loose_contact, drops_off, broken_cable, worn_cable]
  - verb: replace
    applies_to: [serial_adapter, camera]
    text: Replace the {part} with a spare, in the same socket.
    seconds: 240
    cures: [dead_unit, frozen, bad_sensor]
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
  - verb: power_cycle
    applies_to: [left_leader, right_leader, gripper]
    text: Free the {part} of any load, and switch its power off and on again.
    seconds: 45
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
    applies_to: [left_follower, right_follower]
    text: On the controller of the {part}, choose the TCP/IP control mode.
    seconds: 120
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
    applies_to: [left_leader, right_leader]
    text: Calibrate the {part} at its start pose, as its manual says.
    seconds: 300
    cures: [slipped]
  - verb: restore
    applies_to: [left_leader, right_leader]
    text: Give each servo of the {part} the id of its joint, as its manual says.
    seconds: 180
    cures: [new_servo, mixed_ids]
  - verb: service
    applies_to: [arm, gripper]
    text: Service the {part}. Check its supply and its servos, and mend or replace what is worn.
    seconds: 600
    cures: [brownout, noisy, dead_arm, worn, dead_servo]
