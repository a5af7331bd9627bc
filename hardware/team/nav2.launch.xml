<launch>
  <!-- Nav2 and the ground grid, with no namespace. Velocities come out on /cmd_vel_nav, as Twist.
       It needs the transforms from map to odom, to base_link, to os_lidar. -->
  <arg name="nav2_params" description="The platform's file, such as nav2/jackal.yaml"/>
  <arg name="distro" default="$(env ROS_DISTRO)" description="humble or jazzy"/>
  <arg name="odom_topic" default="/dlio/odom_node/odom"/>
  <arg name="points_topic" default="/ouster/points"/>
  <arg name="use_ground_grid" default="true"/>

  <node if="$(var use_ground_grid)" pkg="groundgrid" exec="groundgrid_node" output="screen">
    <remap from="dlio/odom_node/odom" to="$(var odom_topic)"/>
    <remap from="ouster/points" to="$(var points_topic)"/>
  </node>

  <group>
    <set_parameters_from_file filename="$(dirname)/nav2/common.yaml"/>
    <set_parameters_from_file filename="$(dirname)/nav2/$(var distro).yaml"/>
    <set_parameters_from_file filename="$(var nav2_params)"/>
    <set_remap from="odom" to="$(var odom_topic)"/>
    <!-- Not /cmd_vel, which a base may obey with no dead-man in between. -->
    <set_remap from="cmd_vel" to="cmd_vel_unsmoothed"/>
    <set_remap from="cmd_vel_smoothed" to="cmd_vel_nav"/>

    <node pkg="nav2_map_server" exec="costmap_filter_info_server" output="screen"/>
    <node pkg="nav2_controller" exec="controller_server" output="screen"/>
    <node pkg="nav2_planner" exec="planner_server" output="screen"/>
    <node pkg="nav2_behaviors" exec="behavior_server" output="screen"/>
    <node pkg="nav2_velocity_smoother" exec="velocity_smoother" output="screen"/>
    <node pkg="nav2_bt_navigator" exec="bt_navigator" output="screen"/>
    <node pkg="nav2_lifecycle_manager" exec="lifecycle_manager" output="screen"/>
  </group>
</launch>
