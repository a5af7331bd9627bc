# The priors are judgements, not counts. Incident memory raises those of causes that recur.
format: 1
checks:
  - {kind: ethernet, parts: [radio]}
  - {kind: can_adapter, parts: [can_adapter]}
  - {kind: drive, parts: [drive]}
  - {kind: camera, parts: [camera]}

failure_modes:
  unplugged: {applies_to: [ethernet_cable, can_adapter, can_wire, usb_cable], breaks: connected, prior: 0.03, text: has shaken loose}
  broken_cable: {applies_to: [ethernet_cable, can_wire, usb_cable], breaks: connected, prior: 0.008, text: is broken inside}
  dead_unit: {applies_to: [can_adapter, camera], breaks: connected, prior: 0.004, text: has failed}
  unpowered: {applies_to: [radio, drive], breaks: connected, prior: 0.012, text: has no power}
  latched: {applies_to: [estop], breaks: released, prior: 0.03, text: is pressed}
  open_loop: {applies_to: [estop], breaks: released, prior: 0.006, text: has a loose plug}
  dead_button: {applies_to: [estop], breaks: released, prior: 0.002, text: has failed}
  faulted: {applies_to: [drive], breaks: alarm, prior: 0.01, text: has shut itself down}
  bus_off: {applies_to: [can_adapter], breaks: alarm, prior: 0.005, text: has stopped after too many errors}
  loose_contact: {applies_to: [can_wire], breaks: steady, prior: 0.005, text: has a loose contact}
  worn_cable: {applies_to: [can_wire, usb_cable], breaks: steady, prior: 0.003, text: is worn and loses messages}
  drops_off: {applies_to: [usb_cable], breaks: attached, prior: 0.008, text: has a loose contact}
  frozen: {applies_to: [camera], breaks: stream, prior: 0.02, text: has stopped streaming}
  covered: {applies_to: [camera], breaks: view, prior: 0.02, text: is covered}
  bad_sensor: {applies_to: [camera], breaks: quiet, prior: 0.002, text: has a failing sensor}

signatures:
  - {pattern: 'Network is unreachable', parts: [radio]}
  - {pattern: 'no CAN adapter|No buffer space|Network is down', parts: [drive]}
  - {pattern: "No device connected|Frame didn't arrive", parts: [camera]}
