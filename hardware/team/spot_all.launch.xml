<launch>
  <!-- All that a Spot runs: transforms, vision, autonomy, recording and MOCHA. It needs no Nav2.
       The included files have more arguments. Start the base's and the sensors' drivers yourself. -->
  <arg name="team" description="SPINE-HT's team file"/>
  <arg name="name" default="spot_1"/>
  <arg name="use_mocha" default="true"/>
  <arg name="use_vision" default="true"/>
  <arg name="spot" description="Its address"/>
  <!-- The topics of spot_ros2, which also publishes the transforms from odom to the cameras. -->
  <arg name="image_topic" default="/camera/frontleft/image"/>
  <arg name="depth_topic" default="/depth_registered/frontleft/image"/>
  <arg name="camera_info_topic" default="/camera/frontleft/camera_info"/>
  <arg name="use_camera_transform" default="false"/>
  <let name="here" value="$(dirname)"/>

  <include file="$(var here)/spot.launch.xml">
    <arg name="team" value="$(var team)"/>
    <arg name="name" value="$(var name)"/>
    <arg name="namespace" value="/"/>
    <arg name="spot" value="$(var spot)"/>
  </include>
  <include if="$(var use_vision)" file="$(var here)/vision.launch.xml">
    <arg name="team" value="$(var team)"/>
    <arg name="name" value="$(var name)"/>
  </include>
</launch>
