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
  alarm: {applies_to: [arm, gripper], breaks: alarm, prior: 0.01, text: has an alarm}
  loose_contact: {applies_to: [ethernet_cable, servo_wire], breaks: steady, prior: 0.003, text: has a loose contact}
  worn_cable: {applies_to: [ethernet_cable, servo_wire, usb_cable], breaks: steady, prior: 0.005, text: is worn and loses messages}
  brownout: {applies_to: [left_leader, right_leader, gripper], breaks: steady, prior: 0.003, text: has a supply that cuts out}
  drops_off: {applies_to: [usb_cable], breaks: attached, prior: 0.008, text: has a loose contact}
  shared_hub: {applies_to: [usb_cable], breaks: unshared, prior: 0.01, text: shares a hub that has no bandwidth to spare}
  covered: {applies_to: [camera], breaks: view, prior: 0.01, text: is covered}
  bad_sensor: {applies_to: [camera], breaks: quiet, prior: 0.002, text: has a failing sensor}
  noisy: {applies_to: [left_leader, right_leader], breaks: quiet, prior: 0.003, text: has a noisy encoder}
  slipped: {applies_to: [left_leader, right_leader], breaks: calibrated, prior: 0.005, text: has an encoder that has slipped}
  dead_arm: {applies_to: [arm, gripper], breaks: connected, prior: 0.001, text: has failed}
  worn: {applies_to: [left_follower, right_follower, gripper], breaks: follows, prior: 0.003, text: has a worn or jammed drive}
  dead_servo: {applies_to: [left_leader, right_leader], breaks: complete, prior: 0.003, text: has a servo that has failed}
  new_servo: {applies_to: [left_leader, right_leader], breaks: complete, prior: 0.0005, text: has a servo with the wrong id}
  mixed_ids: {applies_to: [left_leader, right_leader], breaks: numbered, prior: 0.002, text: has servos with each other's ids}
  wrong_mode: {applies_to: [left_follower, right_follower], breaks: mode, prior: 0.005, text: is not in TCP/IP control mode}
  congested: {applies_to: [switch], breaks: prompt, prior: 0.004, text: holds messages back}
  open_loop: {applies_to: [estop], breaks: released, prior: 0.006, text: has a loose plug}
  dead_button: {applies_to: [estop], breaks: released, prior: 0.002, text: has failed}

signatures:
  - {pattern: 'timed out|Network is unreachable|: error!', parts: [left_follower, right_follower]}
  - {pattern: 'Dynamixel with ID \d\b', parts: [left_leader]}
  - {pattern: 'Dynamixel with ID 1\d\b', parts: [right_leader]}
  - {pattern: 'Feetech with ID 21|from servo 21', parts: [left_gripper]}
  - {pattern: 'Feetech with ID 22|from servo 22', parts: [right_gripper]}
  - {pattern: 'could not open port', parts: [left_leader, right_leader, left_gripper, right_gripper]}
  - {pattern: "No device connected|Couldn't resolve requests|please check the \\w+ camera", parts: [camera]}
