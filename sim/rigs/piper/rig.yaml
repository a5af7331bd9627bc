# The twin of a four-arm AgileX PiPER rig: a leader and a follower on each of two CAN buses.
# The layout of the room is made up.
format: 1

scene:
  tick_s: 0.005
  arms:
    left: {model: piper, at: [0, 0.3, 0], rest: [0, 0.9, -0.9, 0, 0.5, 0]}
    right: {model: piper, at: [0, -0.3, 0], rest: [0, 0.9, -0.9, 0, 0.5, 0]}
  props:
    table: {at: [0.35, 0, -0.02], size: [1.2, 1.5, 0.04], colour: [205, 190, 160]}
    red_block: {at: [0.52, 0.42, 0.04], size: [0.1, 0.1, 0.08], colour: [210, 60, 50]}
    green_block: {at: [0.52, -0.4, 0.04], size: [0.1, 0.1, 0.08], colour: [50, 160, 80]}
    tray: {at: [0.5, 0, 0.015], size: [0.22, 0.3, 0.03], colour: [240, 190, 40]}
  cameras:
    front_camera: {at: [0.95, 0, 0.6], toward: [0.25, 0, 0.15], up: [0, 0, 1]}
    left_wrist_camera: {rides_on: left, at: [-0.06, 0, 0.03], toward: [0.04, 0, 0.3], up: [-1, 0, 0]}
    right_wrist_camera: {rides_on: right, at: [-0.06, 0, 0.03], toward: [0.04, 0, 0.3], up: [-1, 0, 0]}

reach:
  left: [0.30, 0.36, -0.20, 0.25, 0.42, -0.48]
  right: [-0.22, 0.27, -0.31, -0.36, 0.53, 0.40]

parts:
  left_can_adapter: {kind: can_adapter, side: left, link: can_left}
  left_leader_wire: {kind: can_wire, via: left_can_adapter}
  left_leader: {kind: piper, via: left_leader_wire, side: left, role: leader}
  left_follower_wire: {kind: can_wire, via: left_can_adapter}
  left_follower: {kind: piper, via: left_follower_wire, side: left}

  right_can_adapter: {kind: can_adapter, side: right, link: can_right}
  right_leader_wire: {kind: can_wire, via: right_can_adapter}
  right_leader: {kind: piper, via: right_leader_wire, side: right, role: leader}
  right_follower_wire: {kind: can_wire, via: right_can_adapter}
  right_follower: {kind: piper, via: right_follower_wire, side: right}

  front_camera_cable: {kind: usb_cable}
  front_camera: {kind: realsense, via: front_camera_cable, preview: run/preview/front.ppm}
  left_wrist_camera_cable: {kind: usb_cable}
  left_wrist_camera: {kind: realsense, via: left_wrist_camera_cable, preview: run/preview/left.ppm}
  right_wrist_camera_cable: {kind: usb_cable}
  right_wrist_camera: {kind: realsense, via: right_wrist_camera_cable, preview: run/preview/right.ppm}

spares: {can_wire: 8, can_adapter: 3, usb_cable: 8, camera: 4}

run_book:
  source: [setup.env]
  site: [env/site-packages]
  programs:
    - {run: python can_config.py}
    - {run: python src/mini_ros/master.py, ready: started core service}
    - {run: python src/mini_ros/launch.py launch/start_ms_piper.launch, ready: '(?s)(is listening.*){2}'}
    - {run: python src/mini_ros/launch.py launch/multi_camera.launch, ready: '(?s)(Node Is Up.*){3}'}
    - {run: python src/mini_ros/launch.py launch/teleop.launch, ready: Teleoperation is running}
