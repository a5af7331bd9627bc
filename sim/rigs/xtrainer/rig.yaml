# The twin of a DOBOT X-Trainer. Addresses, servo ids and start poses are the vendor's.
# The layout of the room and the leaders' calibration are made up.
format: 1

scene:
  tick_s: 0.008
  arms:
    left: {model: nova2, at: [0.53, 0, 0], rest: [-1.5708, 0, -1.5708, 0, 1.5708, 1.5708]}
    right: {model: nova2, at: [-0.53, 0, 0], rest: [1.5708, 0, 1.5708, 0, -1.5708, -1.5708]}
  props:
    table: {at: [0, -0.3, -0.02], size: [1.7, 1.1, 0.04], colour: [205, 190, 160]}
    red_block: {at: [0.46, -0.45, 0.04], size: [0.1, 0.1, 0.08], colour: [210, 60, 50]}
    green_block: {at: [-0.36, -0.47, 0.04], size: [0.1, 0.1, 0.08], colour: [50, 160, 80]}
    tray: {at: [0, -0.5, 0.015], size: [0.3, 0.22, 0.03], colour: [240, 190, 40]}
  cameras:
    top_camera: {at: [0, -0.95, 0.9], toward: [0, -0.25, 0.1], up: [0, 0, 1]}
    left_wrist_camera: {rides_on: left, at: [-0.07, 0, 0.05], toward: [0, 0, 0.35], up: [-1, 0, 0]}
    right_wrist_camera: {rides_on: right, at: [-0.07, 0, 0.05], toward: [0, 0, 0.35], up: [-1, 0, 0]}

reach:
  left: [0.30, -0.18, 0.24, -0.36, 0.42, 0.48]
  right: [0.19, 0.25, -0.37, 0.31, -0.49, 0.43]
working_range_rad: 0.45  # With every joint turned at once, the safe zones allow no more.
tool_zones:
  left: [[-0.45, -0.75, 0.044], [0.29, -0.16, 1.0]]
  right: [[-0.29, -0.75, 0.044], [0.45, -0.16, 1.0]]

ethernet: {name: enp3s0, address: 192.168.5.10/24}

parts:
  control_cable: {kind: ethernet_cable}
  network_switch: {kind: switch, via: control_cable}
  estop: {kind: estop}

  left_follower_cable: {kind: ethernet_cable, via: network_switch}
  left_follower: {kind: dobot, via: left_follower_cable, needs: [estop], side: left, address: 192.168.5.1}
  left_gripper_cable: {kind: usb_cable}
  left_gripper_adapter: {kind: serial_adapter, via: left_gripper_cable}
  left_gripper_wire: {kind: servo_wire, via: left_gripper_adapter}
  left_gripper:
    kind: feetech
    via: left_gripper_wire
    side: left
    baud: 1000000
    servos:
      gripper: {id: 21, zero: 2048, ticks_per_unit: 1007}
  left_leader_cable: {kind: usb_cable}
  left_leader_adapter: {kind: serial_adapter, via: left_leader_cable}
  left_leader_wire: {kind: servo_wire, via: left_leader_adapter}
  left_leader:
    kind: dynamixel
    via: left_leader_wire
    side: left
    role: leader
    baud: 2000000
    servos:
      j1: {id: 1, zero: 3072, ticks_per_unit: 651.9, volts: 5}
      j2: {id: 2, zero: 2048, ticks_per_unit: 651.9, volts: 5}
      j3: {id: 4, zero: 1024, ticks_per_unit: -651.9, volts: 5}
      j4: {id: 5, zero: 2048, ticks_per_unit: -651.9, volts: 5}
      j5: {id: 6, zero: 3072, ticks_per_unit: -651.9, volts: 5}
      j6: {id: 7, zero: 1024, ticks_per_unit: 651.9, volts: 5}
      gripper: {id: 8, zero: 2264.2, ticks_per_unit: -341.3, volts: 5}
      second_j2_motor: {id: 3, zero: 0, ticks_per_unit: 1, volts: 5}

  right_follower_cable: {kind: ethernet_cable, via: network_switch}
  right_follower: {kind: dobot, via: right_follower_cable, needs: [estop], side: right, address: 192.168.5.2}
  right_gripper_cable: {kind: usb_cable}
  right_gripper_adapter: {kind: serial_adapter, via: right_gripper_cable}
  right_gripper_wire: {kind: servo_wire, via: right_gripper_adapter}
  right_gripper:
    kind: feetech
    via: right_gripper_wire
    side: right
    baud: 1000000
    servos:
      gripper: {id: 22, zero: 2048, ticks_per_unit: 1007}
  right_leader_cable: {kind: usb_cable}
  right_leader_adapter: {kind: serial_adapter, via: right_leader_cable}
  right_leader_wire: {kind: servo_wire, via: right_leader_adapter}
  right_leader:
    kind: dynamixel
    via: right_leader_wire
    side: right
    role: leader
    baud: 2000000
    servos:
      j1: {id: 11, zero: 1024, ticks_per_unit: 651.9, volts: 5}
      j2: {id: 12, zero: 2048, ticks_per_unit: 651.9, volts: 5}
      j3: {id: 14, zero: 3072, ticks_per_unit: -651.9, volts: 5}
      j4: {id: 15, zero: 2048, ticks_per_unit: -651.9, volts: 5}
      j5: {id: 16, zero: 1024, ticks_per_unit: -651.9, volts: 5}
      j6: {id: 17, zero: 3072, ticks_per_unit: 651.9, volts: 5}
      gripper: {id: 18, zero: 2298.3, ticks_per_unit: -352.7, volts: 5}
      second_j2_motor: {id: 13, zero: 0, ticks_per_unit: 1, volts: 5}

  top_camera_cable: {kind: usb_cable}
  top_camera: {kind: realsense, via: top_camera_cable, preview: run/preview/top.ppm}
  left_wrist_camera_cable: {kind: usb_cable}
  left_wrist_camera: {kind: realsense, via: left_wrist_camera_cable, preview: run/preview/left.ppm}
  right_wrist_camera_cable: {kind: usb_cable}
  right_wrist_camera: {kind: realsense, via: right_wrist_camera_cable, preview: run/preview/right.ppm}

spares: {ethernet_cable: 6, usb_cable: 10, servo_wire: 8, serial_adapter: 4, camera: 4, estop: 2}

run_book:
  source: [setup.env]
  programs:
    - {run: python experiments/launch_nodes.py, ready: Robot server listening}
    - {run: python experiments/run_control.py, ready: Hold button A}
