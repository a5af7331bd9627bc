<launch>
  <!-- All that a Jackal runs: transforms, Nav2, ground grid, vision, autonomy, recording and MOCHA.
       The included files have more arguments. Start the base's and the sensors' drivers yourself. -->
  <arg name="team" description="SPINE-HT's team file"/>
  <arg name="name" default="jackal_1"/>
  <arg name="use_mocha" default="true"/>
  <arg name="use_vision" default="true"/>
  <arg name="serial" default="j100_0000" description="The namespace of Clearpath's topics"/>
  <arg name="battery_topic" default="/$(var serial)/platform/bms/state"/>
  <arg name="nav2_params" default="$(dirname)/nav2/jackal.yaml"/>
  <arg name="deadman" default="--deadman-axis=4" description="Or such as --deadman-button=5"/>
  <arg name="joy_topic" default="/joy" description="The operator's joystick, which the base reads"/>
  <let name="here" value="$(dirname)"/>

  <include file="$(var here)/jackal.launch.xml">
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

  <executable output="screen" cmd="$(var spine_lab) ros vel-to-joy --python=$(var python)
    --input=/cmd_vel_nav --stamped-in=false
    --output=$(var joy_topic) --joy=$(var joy_topic) $(var deadman)"/>
</launch>
