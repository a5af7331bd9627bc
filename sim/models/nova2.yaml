# Dobot Nova 2 with the X-Trainer's gripper. Lengths in metres, angles in degrees.
# Kinematics, limits and link masses: Dobot's X-Trainer software and its ROS 2 URDF.
# Torques, radii and everything about the gripper are estimates.
format: 1
convention: standard
base_kg: 0.94
radius: 0.04
max_speed: 135
joints:
  - {alpha: 90,  a: 0,      d: 0.2234, offset: 0,   limits: [-359.8, 359.8], kg: 0.803, max_torque: 40}
  - {alpha: 0,   a: -0.280, d: 0,      offset: -90, limits: [-179.9, 179.9], kg: 1.578, max_torque: 60}
  - {alpha: 0,   a: -0.225, d: 0,      offset: 0,   limits: [-159.9, 159.9], kg: 0.999, max_torque: 40}
  - {alpha: 90,  a: 0,      d: 0.1175, offset: -90, limits: [-359.8, 359.8], kg: 0.442, max_torque: 12}
  - {alpha: -90, a: 0,      d: 0.120,  offset: 0,   limits: [-359.8, 359.8], kg: 0.575, max_torque: 12}
  - {alpha: 0,   a: 0,      d: 0.088,  offset: 0,   limits: [-359.8, 359.8], kg: 0.124, max_torque: 12}
gripper: {kg: 0.45, finger_kg: 0.025, length: 0.197, stroke: 0.095}
