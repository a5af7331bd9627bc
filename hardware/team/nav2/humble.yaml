# What Nav2 names in its own way on Humble.
controller_server:
  ros__parameters:
    progress_checker_plugin: progress_checker

planner_server:
  ros__parameters:
    GridBased: {plugin: nav2_navfn_planner/NavfnPlanner}

behavior_server:
  ros__parameters:
    global_frame: odom
    spin: {plugin: nav2_behaviors/Spin}
    backup: {plugin: nav2_behaviors/BackUp}
    wait: {plugin: nav2_behaviors/Wait}
