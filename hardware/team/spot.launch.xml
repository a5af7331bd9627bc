<launch>
  <!-- A Spot, with the camera of the published stack. It logs in as BOSDYN_CLIENT_USERNAME,
       with BOSDYN_CLIENT_PASSWORD. robot.launch.xml has the other arguments. -->
  <arg name="team" description="SPINE-HT's team file"/>
  <arg name="name" default="spot_1"/>
  <arg name="spot" description="Its address"/>
  <arg name="image_topic" default="/prometheus/frontleft/color/image_raw"/>
  <include file="$(dirname)/robot.launch.xml">
    <arg name="team" value="$(var team)"/>
    <arg name="name" value="$(var name)"/>
  </include>
</launch>
