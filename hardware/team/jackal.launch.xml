<launch>
  <!-- A Jackal under Nav2, with the odometry of the published stack.
       robot.launch.xml has the other arguments. -->
  <arg name="name" default="jackal_1"/>
  <arg name="odom_topic" default="/dlio/odom_node/odom"/>
  <include file="$(dirname)/robot.launch.xml"/>
</launch>
