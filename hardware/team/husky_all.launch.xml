<launch>
  <!-- All that a Husky runs: transforms, Nav2, ground grid, vision, autonomy, recording and MOCHA.
       The included files have more arguments. Start the base's and the sensors' drivers yourself. -->
  <arg name="team" description="SPINE-HT's team file"/>
  <arg name="name" default="husky_1"/>
  <arg name="use_mocha" default="true"/>
  <arg name="use_vision" default="true"/>
  <arg name="serial" default="a200_0000" description="The namespace of Clearpath's topics"/>
  <arg name="battery_topic" default="/$(var serial)/platform/bms/state"/>
  <arg name="nav2_params" default="$(dirname)/nav2/husky.yaml"/>
  <arg name="deadman" default="--deadman-axis=4" description="Or such as --deadman-button=5"/>
  <arg name="joy_topic" default="/$(var serial)/joy_teleop/joy"/>
  <arg name="cmd_vel_topic" default="/$(var serial)/cmd_vel"/>
  <arg name="distro" default="$(env ROS_DISTRO)" description="humble or jazzy"/>
  <arg name="stamped" default="$(eval &quot;'$(var distro)' != 'humble'&quot;)"
       description="Whether the base takes TwistStamped"/>
  <arg name="scale_x" default="1" description="-1 if base_link points to the base's rear"/>
  <let name="here" value="$(dirname)"/>

  <include file="$(var here)/husky.launch.xml">
    <arg name="team" value="$(var team)"/>
    <arg name="name" value="$(var name)"/>
    <arg name="namespace" value="/"/>
  </include>
  <include if="$(var use_vision)" file="$(var here)/vision.launch.xml">
    <arg name="team" value="$(var team)"/>
    <arg name="name" value="$(var name)"/>
  </include>
  <include file="$(var here)/nav2.launch.xml">
    <arg name="nav2_params" value="$(var nav2_params)"/>
  </include>

  <executable output="screen" cmd="$(var spine_lab) ros twist-converter --python=$(var python)
    --input=/cmd_vel_nav --stamped-in=false --scale-x=$(var scale_x)
    --output=/autonomous/cmd_vel"/>
  <executable output="screen" cmd="$(var spine_lab) ros safety-controller --python=$(var python)
    --input=/autonomous/cmd_vel --joy=$(var joy_topic) $(var deadman)
    --output=$(var cmd_vel_topic) --stamped-out=$(var stamped)"/>
</launch>
