format: 1
interfaces:
  left_can_adapter: {driver: can, link: can_left, bitrate: 1000000}
  left_leader: {driver: piper, role: leader, adapter: left_can_adapter, topic: /master/joint_left}
  left_follower: {driver: piper, role: follower, adapter: left_can_adapter, topic: /puppet/joint_left}
  right_can_adapter: {driver: can, link: can_right, bitrate: 1000000}
  right_leader: {driver: piper, role: leader, adapter: right_can_adapter, topic: /master/joint_right}
  right_follower: {driver: piper, role: follower, adapter: right_can_adapter, topic: /puppet/joint_right}
  front_camera: {driver: realsense, fps: 30, topic: /camera_f/color/image_raw}
  left_wrist_camera: {driver: realsense, fps: 30, rides_on: left, topic: /camera_l/color/image_raw}
  right_wrist_camera: {driver: realsense, fps: 30, rides_on: right, topic: /camera_r/color/image_raw}
