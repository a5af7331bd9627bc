# A Jackal: 0.51 by 0.43 m. Clearpath's controller allows it 2 m/s and 4 rad/s.
controller_server:
  ros__parameters:
    goal_checker:
      xy_goal_tolerance: 0.5
    FollowPath:
      desired_linear_vel: 1.4
      lookahead_dist: 1.6  # Within the goal's tolerance, it would turn as if it had arrived.
      rotate_to_heading_angular_vel: 1.0

behavior_server:
  ros__parameters:
    max_rotational_vel: 1.0
    rotational_acc_lim: 2.0

velocity_smoother:
  ros__parameters:
    max_velocity: [1.4, 0.0, 1.5]
    min_velocity: [-0.3, 0.0, -1.5]
    max_accel: [1.0, 0.0, 2.0]
    max_decel: [-2.0, 0.0, -2.0]

local_costmap:
  local_costmap:
    ros__parameters:
      footprint: "[[0.26, 0.22], [0.26, -0.22], [-0.26, -0.22], [-0.26, 0.22]]"
      inflation_layer: {inflation_radius: 1.0}

global_costmap:
  global_costmap:
    ros__parameters:
      footprint: "[[0.26, 0.22], [0.26, -0.22], [-0.26, -0.22], [-0.26, 0.22]]"
      inflation_layer: {inflation_radius: 1.0}
