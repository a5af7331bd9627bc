# The faults of parts. Each is aimed at every part that it `fits`, on any rig: by kind, by role, or
# by what it leads to. It `sets` a field of spine_lab.sim.state.PartState, or the device `remembers`
# a value until its power goes. A number is the default size, which a severity multiplies.
format: 1
faults:
  # Cables and units
  - {kind: unplugged, text: it is pulled out, sets: {plugged: false}, fits: [ethernet_cable, usb_cable, servo_wire, can_wire, can_adapter, estop]}
  - {kind: broken, text: it is broken inside, sets: {broken: true}, fits: [ethernet_cable, usb_cable, servo_wire, can_wire, can_adapter, serial_adapter, camera, estop]}
  - {kind: packet_loss, text: it loses half of all messages, sets: {drop_share: 0.5}, fits: [ethernet_cable, usb_cable_to_servos, servo_wire_to_servos]}
  - {kind: packet_loss, text: it loses 99 frames in 100, sets: {drop_share: 0.99}, fits: [can_wire]}
  - {kind: loose_contact, text: it cuts out for 1.5 s in every 4, sets: {gap_s: 1.5}, every_s: 4, fits: [ethernet_cable, usb_cable, servo_wire_to_servos, can_wire]}

  # Power and e-stop
  - {kind: unpowered, text: it is switched off, sets: {powered: false}, fits: [switch, leader, follower, drive]}
  - {kind: brownout, text: its supply fails for 1.5 s in every 4, sets: {gap_s: 1.5}, every_s: 4, fits: [leader, feetech, piper]}
  - {kind: latched, text: it is pressed, sets: {latched: true}, fits: [estop]}
  - {kind: software_stop, text: a stop command is still in force, remembers: {stopped: 1}, fits: [piper_follower]}

  # Ethernet and controllers
  - {kind: latency, text: it holds each message for 1.2 s, sets: {delay_s: 1.2}, fits: [switch]}
  - {kind: no_address, text: the computer has no address on its subnet, sets: {addressed: false}, fits: [switch], domain: software}
  - {kind: wrong_mode, text: it is not in TCP mode, sets: {as_set_up: false}, fits: [dobot]}
  - {kind: servo_alarm, text: it has an alarm that only a restart clears, remembers: {hard_alarm: 8752}, fits: [dobot]}

  # CAN
  - {kind: bus_off, text: it stays in bus-off until it is replugged, sets: {wedged: true}, fits: [can_adapter]}
  - {kind: wrong_role, text: it has fallen back to another role's identifiers, sets: {as_set_up: false}, fits: [piper_follower]}

  # Servos and mechanics
  - {kind: drive_fault, text: it has a fault that only a restart clears, remembers: {fault: 1}, fits: [drive]}
  - {kind: overload, text: its servos have shut down from overload, remembers: {error: 32}, fits: [dynamixel, feetech_follower]}
  - {kind: dead_servo, text: the servo of joint 3 is silent, sets: {mute: j3}, fits: [chain]}
  - {kind: encoder_noise, text: its readings are off by up to 0.3 rad, sets: {jitter: 0.3}, fits: [leader]}
  - {kind: slipped_encoder, text: joint 4 reads 0.15 rad too much, sets: {zero_error: 0.15}, fits: [leader]}
  - {kind: backlash, text: its joints trail by 0.12 rad of play, sets: {play: 0.12}, fits: [follower_arm]}
  - {kind: sag, text: joint 2 hangs 0.12 rad off, sets: {droop: 0.12}, fits: [follower_arm]}
  - {kind: sluggish, text: it obeys 1.2 s late, sets: {delay_s: 1.2}, fits: [follower_arm]}
  - {kind: jammed, text: its fingers are stuck, sets: {seized: true}, fits: [gripper]}

  # Cameras and USB bandwidth
  - {kind: frozen, text: it has stopped streaming, sets: {frozen: true}, fits: [camera]}
  - {kind: covered_lens, text: its lens cap is on, sets: {capped: true}, fits: [camera]}
  - {kind: image_noise, text: its pixels are off by up to 24 levels, sets: {jitter: 24}, fits: [camera]}
  - {kind: usb2_link, text: it has linked at USB 2 speed, sets: {usb2: true}, fits: [usb3_cable]}
  - {kind: shared_hub, text: it goes through a hub that has no bandwidth to spare, sets: {on_hub: true}, fits: [usb_cable_to_camera]}

  # The computer
  - {kind: no_permission, text: the user may not open it, sets: {permitted: false}, fits: [serial_adapter, camera], domain: software}
  - {kind: no_driver, text: no driver has bound to it, sets: {bound: false}, fits: [serial_adapter, can_adapter], domain: software}
  - {kind: stale_process, text: a program from an earlier run has it open, sets: {holder: python record_episodes.py}, fits: [serial_adapter, camera], domain: software}
