<launch>
  <!-- A Jackal under Nav2, with the odometry of the published stack.
       robot.launch.xml has the other arguments. -->
  <arg name="team" description="SPINE-HT's team file"/>
  <arg name="name" default="jackal_1"/>
  <arg name="odom_topic" default="/dlio/odom_node/odom"/>
  <include file="$(dirname)/robot.launch.xml">
    <arg name="team" value="$(var team)"/>
    <arg name="name" value="$(var name)"/>
  </include>
</launch>
