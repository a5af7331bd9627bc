# `via` is the next part on the way to the computer.
format: 2
parts:
  base_cable: {kind: usb_cable}
  base: {kind: drive, via: base_cable, needs: [estop]}
  estop: {kind: estop}
  lidar_cable: {kind: ethernet_cable}
  lidar: {kind: lidar, via: lidar_cable}
  lidar_odometry: {kind: node, via: lidar}
  camera_cable: {kind: usb_cable}
  camera: {kind: camera, via: camera_cable}
goals:
  moves:
    base: {}
