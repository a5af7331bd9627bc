# What any ground robot of a field twin has on board. It is no vendor's design.
format: 1

scene:
  tick_s: 0.02
  arms: {}
  props:
    ground: {at: [0, 0, -0.02], size: [6, 6, 0.04], colour: [150, 170, 120]}
    crate: {at: [1.2, 0.3, 0.2], size: [0.4, 0.4, 0.4], colour: [190, 120, 60]}
  cameras:
    camera: {at: [0.3, 0, 0.4], toward: [1.5, 0, 0.1], up: [0, 0, 1]}

ethernet: {name: eth1, address: 10.42.0.2/24}

parts:
  radio_cable: {kind: ethernet_cable}
  radio: {kind: switch, via: radio_cable}
  can_adapter: {kind: can_adapter, link: can_drive}
  drive_wire: {kind: can_wire, via: can_adapter}
  drive: {kind: canopen, via: drive_wire, needs: [estop]}
  estop: {kind: estop}
  camera_cable: {kind: usb_cable}
  camera: {kind: realsense, via: camera_cable, preview: run/camera.ppm}

spares: {ethernet_cable: 2, can_wire: 2, can_adapter: 1, estop: 1, usb_cable: 2, camera: 1}

run_book:
  programs:
    - {run: python radio.py, ready: Linked, serves: radio}
    - {run: python camera.py, ready: Streaming, serves: camera}
    - {run: python can_up.py, serves: drive}
    - {run: python drive.py, ready: Rolling, serves: drive}
