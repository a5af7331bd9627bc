# A Husky A200: 0.99 by 0.67 m. Clearpath's controller allows it 1 m/s, 1 rad/s and 1 m/s².
controller_server:
  ros__parameters:
    goal_checker:
      xy_goal_tolerance: 0.75
    FollowPath:
      desired_linear_vel: 1.0
      lookahead_dist: 1.8  # Within the goal's tolerance, it would turn as if it had arrived.
      rotate_to_heading_angular_vel: 0.6

behavior_server:
  ros__parameters:
    max_rotational_vel: 0.6
    rotational_acc_lim: 1.0

velocity_smoother:
  ros__parameters:
    max_velocity: [1.0, 0.0, 1.0]
    min_velocity: [-0.3, 0.0, -1.0]
    max_accel: [1.0, 0.0, 1.0]
    max_decel: [-1.0, 0.0, -1.0]

local_costmap:
  local_costmap:
    ros__parameters:
      footprint: "[[0.5, 0.34], [0.5, -0.34], [-0.5, -0.34], [-0.5, 0.34]]"
      inflation_layer: {inflation_radius: 1.4}

global_costmap:
  global_costmap:
    ros__parameters:
      footprint: "[[0.5, 0.34], [0.5, -0.34], [-0.5, -0.34], [-0.5, 0.34]]"
      inflation_layer: {inflation_radius: 1.4}
