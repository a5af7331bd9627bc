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

signatures:
  - {pattern: 'Interface __init__ ERROR', parts: [can_adapter]}
  - {pattern: 'CAN (socket|port) can_left', parts: [left_can_adapter]}
  - {pattern: 'CAN (socket|port) can_right', parts: [right_can_adapter]}
  - {pattern: "is NOT found|Frame didn't arrive", parts: [camera]}
