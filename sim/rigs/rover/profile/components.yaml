# `via` is the next part on the way to the host.
format: 2
parts:
  radio_cable: {kind: ethernet_cable}
  radio: {kind: radio, via: radio_cable}
  can_adapter: {kind: can_adapter}
  drive_wire: {kind: can_wire, via: can_adapter}
  drive: {kind: drive, via: drive_wire, needs: [estop]}
  estop: {kind: estop}
  camera_cable: {kind: usb_cable}
  camera: {kind: camera, via: camera_cable}
goals:
  moves:
    drive: {}
  streams:
    camera: {preview: run/camera.ppm}
