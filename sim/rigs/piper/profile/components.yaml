# `via` is the next part on the way to the host.
format: 2
parts:
  left_can_adapter: {kind: can_adapter}
  left_leader_wire: {kind: can_wire, via: left_can_adapter}
  left_leader: {kind: arm, via: left_leader_wire}
  left_follower_wire: {kind: can_wire, via: left_can_adapter}
  left_follower: {kind: arm, via: left_follower_wire}

  right_can_adapter: {kind: can_adapter}
  right_leader_wire: {kind: can_wire, via: right_can_adapter}
  right_leader: {kind: arm, via: right_leader_wire}
  right_follower_wire: {kind: can_wire, via: right_can_adapter}
  right_follower: {kind: arm, via: right_follower_wire}

  front_camera_cable: {kind: usb_cable}
  front_camera: {kind: camera, via: front_camera_cable}
  left_wrist_camera_cable: {kind: usb_cable}
  left_wrist_camera: {kind: camera, via: left_wrist_camera_cable}
  right_wrist_camera_cable: {kind: usb_cable}
  right_wrist_camera: {kind: camera, via: right_wrist_camera_cable}

goals:
  follows:
    left: {leader: [left_leader], follower: [left_follower], rest: {j1: 0, j2: 0.9, j3: -0.9, j4: 0, j5: 0.5, j6: 0}}
    right: {leader: [right_leader], follower: [right_follower], rest: {j1: 0, j2: 0.9, j3: -0.9, j4: 0, j5: 0.5, j6: 0}}
  streams:
    front_camera: {preview: run/preview/front.ppm}
    left_wrist_camera: {rides_on: left, preview: run/preview/left.ppm}
    right_wrist_camera: {rides_on: right, preview: run/preview/right.ppm}
