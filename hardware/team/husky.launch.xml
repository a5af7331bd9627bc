<launch>
  <!-- A Husky under your own Nav2, with the odometry and the camera of the published stack.
       robot.launch.xml has the other arguments. -->
  <arg name="team" description="SPINE-HT's team file"/>
  <arg name="name" default="husky_1"/>
  <arg name="odom_topic" default="/dlio/odom_node/odom"/>
  <arg name="image_topic" default="/zed/zed_node/left/image_rect_color"/>
  <include file="$(dirname)/robot.launch.xml">
    <arg name="team" value="$(var team)"/>
    <arg name="name" value="$(var name)"/>
  </include>
</launch>
