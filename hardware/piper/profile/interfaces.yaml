format: 2
interfaces:
  left_can_adapter: {driver: can, link: can_left, bitrate: 1000000}
  left_leader: {driver: piper, role: leader, adapter: left_can_adapter}
  left_follower: {driver: piper, role: follower, adapter: left_can_adapter}
  right_can_adapter: {driver: can, link: can_right, bitrate: 1000000}
  right_leader: {driver: piper, role: leader, adapter: right_can_adapter}
  right_follower: {driver: piper, role: follower, adapter: right_can_adapter}
  front_camera: {driver: realsense, fps: 30}
  left_wrist_camera: {driver: realsense, fps: 30}
  right_wrist_camera: {driver: realsense, fps: 30}
