# Nav2 out of doors, with no prior map. nav2.launch.xml loads this file, then humble.yaml or
# jazzy.yaml, then the platform's. A later file wins. None of it has been tuned on a robot.
bt_navigator:
  ros__parameters:
    global_frame: map
    robot_base_frame: base_link
    odom_topic: odom
    default_server_timeout: 500  # ms. The stock 20 fails goals on a computer that also detects.

controller_server:
  ros__parameters:
    controller_frequency: 20.0
    odom_topic: odom
    failure_tolerance: 1.0
    goal_checker_plugins: [goal_checker]
    controller_plugins: [FollowPath]
    progress_checker:
      plugin: nav2_controller::SimpleProgressChecker
      required_movement_radius: 0.5
      movement_time_allowance: 20.0
    goal_checker:
      plugin: nav2_controller::SimpleGoalChecker
      stateful: true
      yaw_goal_tolerance: 0.25  # An inspection needs its object in view.
    FollowPath:
      plugin: nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController
      use_rotate_to_heading: true
      use_collision_detection: true
      max_allowed_time_to_collision_up_to_carrot: 1.5
      inflation_cost_scaling_factor: 3.0
      min_approach_linear_velocity: 0.15
      max_angular_accel: 10.0  # With less, skid steering may never start to turn. See the smoother.
      transform_tolerance: 0.3

planner_server:
  ros__parameters:
    planner_plugins: [GridBased]
    GridBased:
      tolerance: 1.0
      use_astar: true
      allow_unknown: true

behavior_server:
  ros__parameters:
    behavior_plugins: [spin, backup, wait]
    robot_base_frame: base_link
    transform_tolerance: 0.3
    min_rotational_vel: 0.4

velocity_smoother:
  ros__parameters:
    smoothing_frequency: 20.0
    feedback: OPEN_LOOP
    velocity_timeout: 0.25

# The autonomy server draws a mission's keep-outs as this mask, so that Nav2 plans round them.
costmap_filter_info_server:
  ros__parameters:
    type: 0
    filter_info_topic: /costmap_filter_info
    mask_topic: /mission_keepout_mask

lifecycle_manager:
  ros__parameters:
    autostart: true
    node_names: [costmap_filter_info_server, controller_server, planner_server, behavior_server,
                 velocity_smoother, bt_navigator]

# The autonomy server judges roads on this one, so it reaches well beyond the robot.
local_costmap:
  local_costmap:
    ros__parameters:
      global_frame: odom
      robot_base_frame: base_link
      rolling_window: true
      width: 30
      height: 30
      resolution: 0.15
      track_unknown_space: true
      update_frequency: 5.0
      publish_frequency: 2.0
      always_send_full_costmap: true
      transform_tolerance: 0.5
      plugins: [obstacle_layer, inflation_layer]
      # The ground grid has taken the ground out, and these heights are in the global frame, in
      # which a robot climbs hills. So no height is ruled out.
      obstacle_layer:
        plugin: nav2_costmap_2d::ObstacleLayer
        min_obstacle_height: -1000.0
        max_obstacle_height: 1000.0
        observation_sources: obstacles all_points
        obstacles:
          topic: /groundgrid/obstacle_cloud
          data_type: PointCloud2
          sensor_frame: os_lidar
          marking: true
          clearing: false
          min_obstacle_height: -1000.0
          max_obstacle_height: 1000.0
          obstacle_min_range: 0.6
          obstacle_max_range: 15.0
          expected_update_rate: 1.0  # Seconds. Nav2 does not drive on an older cloud.
        all_points:
          topic: /groundgrid/segmented_cloud
          data_type: PointCloud2
          sensor_frame: os_lidar
          marking: false
          clearing: true
          min_obstacle_height: -1000.0
          max_obstacle_height: 1000.0
          raytrace_max_range: 15.0
      inflation_layer:
        plugin: nav2_costmap_2d::InflationLayer
        cost_scaling_factor: 3.0

# A goal must lie on this one. So no road of the team's map may be longer than 200 m.
global_costmap:
  global_costmap:
    ros__parameters:
      global_frame: map
      robot_base_frame: base_link
      rolling_window: true
      width: 420
      height: 420
      resolution: 0.4
      track_unknown_space: false
      update_frequency: 1.0
      publish_frequency: 0.1
      transform_tolerance: 0.5
      plugins: [obstacle_layer, inflation_layer]
      filters: [keepout_filter]
      keepout_filter:
        plugin: nav2_costmap_2d::KeepoutFilter
        filter_info_topic: /costmap_filter_info
      obstacle_layer:
        plugin: nav2_costmap_2d::ObstacleLayer
        min_obstacle_height: -1000.0
        max_obstacle_height: 1000.0
        observation_sources: obstacles all_points
        obstacles:
          topic: /groundgrid/obstacle_cloud
          data_type: PointCloud2
          sensor_frame: os_lidar
          marking: true
          clearing: false
          min_obstacle_height: -1000.0
          max_obstacle_height: 1000.0
          obstacle_min_range: 0.6
          obstacle_max_range: 25.0
        all_points:
          topic: /groundgrid/segmented_cloud
          data_type: PointCloud2
          sensor_frame: os_lidar
          marking: false
          clearing: true
          min_obstacle_height: -1000.0
          max_obstacle_height: 1000.0
          raytrace_max_range: 25.0
      inflation_layer:
        plugin: nav2_costmap_2d::InflationLayer
        cost_scaling_factor: 3.0
