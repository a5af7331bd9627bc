# `seconds` is a rough cost, which orders the steps.
format: 1
teleoperate: Take hold of the {side} leader.
playbooks:
  - verb: reseat
    applies_to: [can_adapter, can_wire, usb_cable]
    text: Reseat the {part}. Pull it out at both ends, and push it firmly home.
    seconds: 20
    cures: [unplugged, frozen, loose_contact, drops_off, bus_off]
  - verb: replace
    applies_to: [can_wire, usb_cable]
    text: Replace the {part} with a spare.
    seconds: 90
    cures: [unplugged, frozen, loose_contact, drops_off, broken_cable, worn_cable]
  - verb: replace
    applies_to: [can_adapter, camera]
    text: Replace the {part} with a spare, in the same socket.
    seconds: 240
    cures: [dead_unit, unplugged, frozen, bus_off, bad_sensor]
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
  - verb: restore
    applies_to: [left_follower, right_follower]
    text: Support the {part}. Write the follower's role to it again with the vendor's tool, and restart it.
    seconds: 180
    cures: [wrong_role]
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
  - verb: service
    applies_to: [arm]
    text: Service the {part}. Check its supply and its servos, and mend or replace what is worn.
    seconds: 600
    cures: [brownout, noisy, dead_arm, worn]
