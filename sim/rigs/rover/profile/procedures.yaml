# `seconds` is a rough cost, which orders the steps. A field twin's crew takes just so long.
format: 1
playbooks:
  - verb: reseat
    applies_to: [ethernet_cable, can_adapter, can_wire, usb_cable]
    text: Reseat the {part}. Pull it out at both ends, and push it firmly home.
    seconds: 20
    cures: [unplugged, frozen, loose_contact, drops_off, bus_off]
  - verb: replace
    applies_to: [ethernet_cable, can_wire, usb_cable]
    text: Replace the {part} with a spare.
    seconds: 90
    cures: [unplugged, frozen, loose_contact, drops_off, broken_cable, worn_cable]
  - verb: replace
    applies_to: [can_adapter, camera]
    text: Replace the {part} with a spare, in the same socket.
    seconds: 240
    cures: [dead_unit, unplugged, frozen, bus_off, bad_sensor]
  - verb: inspect
    applies_to: [radio, drive]
    text: Is the status light of the {part} lit or dark?
    seconds: 10
    answers: {dark: [unpowered], lit: []}
  - verb: power_cycle
    applies_to: [radio, drive]
    text: Check the lead of the {part}, and switch it off and on again.
    seconds: 45
    cures: [unpowered, faulted]
  - verb: release
    applies_to: [estop]
    text: Release the emergency stop. Stand clear of the wheels, then twist it until it pops up.
    seconds: 15
    cures: [latched]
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
  - verb: service
    applies_to: [camera]
    text: Wipe the lens of the {part}, and clear away whatever covers it.
    seconds: 15
    cures: [covered]
