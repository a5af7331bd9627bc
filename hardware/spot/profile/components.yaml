# `via` is the next part on the way to the computer.
format: 2
parts:
  payload_cable: {kind: ethernet_cable}
  base: {kind: drive, via: payload_cable, needs: [estop]}
  estop: {kind: spot_estop}
  depth_camera: {kind: camera, via: base}
  camera: {kind: camera, via: base}
goals:
  streams:
    camera: {}
