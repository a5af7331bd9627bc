# The priors are judgements, not counts. Incident memory raises those of causes that recur.
format: 1
checks:
  - {kind: ethernet, parts: [network_switch]}
  - {kind: controller, parts: [left_follower, right_follower]}
  - {kind: servos, parts: [left_leader, right_leader, left_gripper, right_gripper]}
  - {kind: camera, parts: [top_camera, left_wrist_camera, right_wrist_camera]}

failure_modes:
  unplugged: {applies_to: [ethernet_cable, usb_cable, servo_wire], breaks: connected, prior: 0.03, text: is unplugged or loose}
  broken_cable: {applies_to: [ethernet_cable, usb_cable, servo_wire], breaks: connected, prior: 0.008, text: is broken inside}
  dead_unit: {applies_to: [serial_adapter, camera], breaks: connected, prior: 0.004, text: has failed}
  unpowered: {applies_to: [switch, arm, gripper], breaks: connected, prior: 0.012, text: has no power}
  frozen: {applies_to: [camera], breaks: stream, prior: 0.02, text: has stopped streaming}
  crossed: {applies_to: [left_wrist_camera], breaks: side, prior: 0.01, text: is on the wrong arm}
  slow_link: {applies_to: [usb_cable], breaks: bandwidth, prior: 0.02, text: has linked at USB 2 speed}
  latched: {applies_to: [estop], breaks: released, prior: 0.03, text: is pressed}
  alarm: {applies_to: [left_follower, right_follower], breaks: alarm, prior: 0.01, text: has an alarm}

signatures:
  - {pattern: 'timed out|Network is unreachable|: error!', parts: [left_follower, right_follower]}
  - {pattern: 'Dynamixel with ID \d\b', parts: [left_leader]}
  - {pattern: 'Dynamixel with ID 1\d\b', parts: [right_leader]}
  - {pattern: 'Feetech with ID 21', parts: [left_gripper]}
  - {pattern: 'Feetech with ID 22', parts: [right_gripper]}
  - {pattern: 'could not open port', parts: [left_leader, right_leader, left_gripper, right_gripper]}
  - {pattern: "No device connected|Couldn't resolve requests|please check the \\w+ camera", parts: [camera]}
