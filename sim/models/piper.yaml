# AgileX PiPER. Lengths in metres, angles in degrees.
# Kinematics, limits and stroke: piper_sdk. Masses and speed: AgileX's URDF.
# Torques and radii are estimates.
format: 1
convention: modified
base_kg: 1.02
radius: 0.03
max_speed: 286
joints:
  - {alpha: 0,   a: 0,        d: 0.123,   offset: 0,       limits: [-150, 150], kg: 0.71,  max_torque: 20}
  - {alpha: -90, a: 0,        d: 0,       offset: -172.22, limits: [0, 180],    kg: 1.16,  max_torque: 30}
  - {alpha: 0,   a: 0.28503,  d: 0,       offset: -102.78, limits: [-170, 0],   kg: 0.50,  max_torque: 20}
  - {alpha: 90,  a: -0.02198, d: 0.25075, offset: 0,       limits: [-100, 100], kg: 0.38,  max_torque: 6}
  - {alpha: -90, a: 0,        d: 0,       offset: 0,       limits: [-70, 70],   kg: 0.383, max_torque: 6}
  - {alpha: 90,  a: 0,        d: 0.091,   offset: 0,       limits: [-120, 120], kg: 0.007, max_torque: 6}
gripper: {kg: 0.45, finger_kg: 0.025, length: 0.1358, stroke: 0.07}
