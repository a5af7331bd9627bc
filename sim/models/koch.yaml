# The Koch v1.1 follower. Lengths in metres, angles in degrees.
# Lengths, limits, masses and torques are estimates, for its XL430 and XL330 servos. Its hinged jaw
# is modelled as two sliding fingers.
format: 1
convention: modified
base_kg: 0.1
radius: 0.014
max_speed: 340
joints:
  - {alpha: 0,   a: 0,     d: 0.056, offset: 0,   limits: [-175, 175], kg: 0.065, max_torque: 1.5}
  - {alpha: -90, a: 0,     d: 0,     offset: -80, limits: [-95, 95],   kg: 0.040, max_torque: 1.5}
  - {alpha: 0,   a: 0.109, d: 0,     offset: 80,  limits: [-90, 90],   kg: 0.035, max_torque: 0.52}
  - {alpha: 0,   a: 0.090, d: 0,     offset: 90,  limits: [-100, 100], kg: 0.022, max_torque: 0.52}
  - {alpha: 90,  a: 0,     d: 0.045, offset: 0,   limits: [-175, 175], kg: 0.022, max_torque: 0.52}
gripper: {kg: 0.012, finger_kg: 0.006, length: 0.07, stroke: 0.04}
