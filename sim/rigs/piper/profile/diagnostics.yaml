# The priors are judgements, not counts. Incident memory raises those of causes that recur.
format: 1
checks:
  - {kind: can_adapter, parts: [left_can_adapter, right_can_adapter]}
  - {kind: can_arm, parts: [left_leader, left_follower, right_leader, right_follower]}
  - {kind: camera, parts: [front_camera, left_wrist_camera, right_wrist_camera]}

failure_modes:
  unplugged: {applies_to: [can_adapter, can_wire, usb_cable], breaks: connected, prior: 0.03, text: is unplugged or loose}
  broken_cable: {applies_to: [can_wire, usb_cable], breaks: connected, prior: 0.008, text: is broken inside}
  dead_unit: {applies_to: [can_adapter, camera], breaks: connected, prior: 0.004, text: has failed}
  unpowered: {applies_to: [arm], breaks: connected, prior: 0.012, text: has no power}
  frozen: {applies_to: [camera], breaks: stream, prior: 0.02, text: has stopped streaming}
  crossed: {applies_to: [left_wrist_camera], breaks: side, prior: 0.01, text: is on the wrong arm}
  stopped: {applies_to: [left_follower, right_follower], breaks: alarm, prior: 0.01, text: has stopped itself}
  loose_contact: {applies_to: [can_wire], breaks: steady, prior: 0.003, text: has a loose contact}
  worn_cable: {applies_to: [can_wire, usb_cable], breaks: steady, prior: 0.005, text: is worn and loses messages}
  brownout: {applies_to: [arm], breaks: steady, prior: 0.003, text: has a supply that cuts out}
  drops_off: {applies_to: [usb_cable], breaks: attached, prior: 0.008, text: has a loose contact}
  shared_hub: {applies_to: [usb_cable], breaks: unshared, prior: 0.01, text: shares a hub that has no bandwidth to spare}
  covered: {applies_to: [camera], breaks: view, prior: 0.01, text: is covered}
  bad_sensor: {applies_to: [camera], breaks: quiet, prior: 0.002, text: has a failing sensor}
  noisy: {applies_to: [left_leader, right_leader], breaks: quiet, prior: 0.003, text: has a noisy encoder}
  slipped: {applies_to: [left_leader, right_leader], breaks: calibrated, prior: 0.005, text: has an encoder that has slipped}
  dead_arm: {applies_to: [arm], breaks: connected, prior: 0.001, text: has failed}
  worn: {applies_to: [left_follower, right_follower], breaks: follows, prior: 0.003, text: has a worn or jammed drive}
  bus_off: {applies_to: [can_adapter], breaks: alarm, prior: 0.005, text: has stopped after too many errors}
  wrong_role: {applies_to: [left_follower, right_follower], breaks: mode, prior: 0.005, text: has fallen back to another role}

signatures:
  - {pattern: 'detected CAN modules|USB port .* is not in', parts: [can_adapter]}
  - {pattern: 'CAN (socket|port) can_left', parts: [left_can_adapter]}
  - {pattern: 'CAN (socket|port) can_right', parts: [right_can_adapter]}
  - {pattern: "is NOT found|Frame didn't arrive", parts: [camera]}
