fps: 30

robot:
  type: bi_so101_follower
  id: bimanual
  left_arm_port: ${left_follower_port}
  right_arm_port: ${right_follower_port}
  cameras:
    top:
      type: intelrealsense
      serial_number_or_name: "${top_camera_serial}"
      fps: 30
    left_wrist:
      type: intelrealsense
      serial_number_or_name: "${left_wrist_camera_serial}"
      fps: 30
    right_wrist:
      type: intelrealsense
      serial_number_or_name: "${right_wrist_camera_serial}"
      fps: 30

teleop:
  type: bi_so101_leader
  id: bimanual
  left_arm_port: ${left_leader_port}
  right_arm_port: ${right_leader_port}
