# The faults of wiring, power and transports, which every device gets. A device's twin has its own.
# Each is aimed at every part that it `fits`: by kind, by role, or by what it leads to. It `sets` a
# field of spine_lab.sim.parts.PartState. A number is the default size, which a severity multiplies.
format: 1

faults:
  - {kind: unplugged, text: it is pulled out, sets: {plugged: false}, fits: [ethernet_cable, usb_cable, servo_wire, can_wire, can_adapter, estop]}
  - {kind: broken, text: it is broken inside, sets: {broken: true}, fits: [ethernet_cable, usb_cable, servo_wire, can_wire, can_adapter, serial_adapter, camera, estop]}
  - {kind: packet_loss, text: it loses half of all messages, sets: {drop_share: 0.5}, fits: [ethernet_cable, usb_cable_to_serial, servo_wire_to_serial]}
  - {kind: packet_loss, text: it loses 99 frames in 100, sets: {drop_share: 0.99}, fits: [can_wire]}
  - {kind: loose_contact, text: it cuts out for 1.5 s in every 4, sets: {gap_s: 1.5}, every_s: 4, fits: [ethernet_cable, usb_cable, servo_wire_to_serial, can_wire]}
  - {kind: unpowered, text: it is switched off, sets: {powered: false}, fits: [powered]}
  - {kind: latched, text: it is pressed, sets: {latched: true}, fits: [estop]}
  - {kind: latency, text: it holds each message for 1.2 s, sets: {delay_s: 1.2}, fits: [switch]}
  - {kind: no_address, text: the computer has no address on its subnet, sets: {addressed: false}, fits: [switch], domain: software}
  - {kind: bus_off, text: it stays in bus-off until it is replugged, sets: {wedged: true}, fits: [can_adapter]}
  - {kind: usb2_link, text: it has linked at USB 2 speed, sets: {usb2: true}, fits: [usb3_cable]}
  - {kind: shared_hub, text: it goes through a hub that has no bandwidth to spare, sets: {on_hub: true}, fits: [usb_cable_to_camera]}
  - {kind: no_permission, text: the user may not open it, sets: {permitted: false}, fits: [serial_adapter, camera], domain: software}
  - {kind: no_driver, text: no driver has bound to it, sets: {bound: false}, fits: [serial_adapter, can_adapter], domain: software}
  - {kind: stale_process, text: a program from an earlier run has it open, sets: {holder: python record_episodes.py}, fits: [serial_adapter, camera], domain: software}

# Seeded draws from a rig's catalogue depend on this order. Kinds that are not listed come last.
order:
  [unplugged, broken, packet_loss, loose_contact, unpowered, brownout, latched, software_stop,
   latency, no_address, wrong_mode, servo_alarm, bus_off, wrong_role, drive_fault, overload,
   dead_servo, encoder_noise, slipped_encoder, backlash, sag, sluggish, jammed, frozen,
   covered_lens, image_noise, usb2_link, shared_hub, no_permission, no_driver, stale_process]
