# What Nav2 names in its own way on Jazzy. Velocities stay plain Twist, as on Humble.
bt_navigator:
  ros__parameters:
    error_code_names: [compute_path_error_code, follow_path_error_code]

controller_server:
  ros__parameters:
    progress_checker_plugins: [progress_checker]
    enable_stamped_cmd_vel: false

planner_server:
  ros__parameters:
    GridBased: {plugin: "nav2_navfn_planner::NavfnPlanner"}

behavior_server:
  ros__parameters:
    local_frame: odom
    global_frame: map
    enable_stamped_cmd_vel: false
    spin: {plugin: "nav2_behaviors::Spin"}
    backup: {plugin: "nav2_behaviors::BackUp"}
    wait: {plugin: "nav2_behaviors::Wait"}

velocity_smoother:
  ros__parameters:
    enable_stamped_cmd_vel: false
