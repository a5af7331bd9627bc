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
    left: {leader: [left_leader], follower: [left_follower]}
    right: {leader: [right_leader], follower: [right_follower]}
  streams:
    front_camera: {}
    left_wrist_camera: {rides_on: left}
    right_wrist_camera: {rides_on: right}
  publishes:
    left_leader: {topic: /master/joint_left}
    left_follower: {topic: /puppet/joint_left}
    right_leader: {topic: /master/joint_right}
    right_follower: {topic: /puppet/joint_right}
    front_camera: {topic: /camera_f/color/image_raw}
    left_wrist_camera: {topic: /camera_l/color/image_raw}
    right_wrist_camera: {topic: /camera_r/color/image_raw}
