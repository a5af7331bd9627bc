<launch>
  <!-- The coordinator. Leave it out if a notebook is to run the missions. -->
  <arg name="team" description="SPINE-HT's team file"/>
  <arg name="record" default="false" description="Record every topic to a bag"/>
  <arg name="use_mocha" default="false"/>
  <arg name="mocha" default="mocha" description="The folder that `spine-lab ros mocha` wrote"/>
  <arg name="mocha_launch" default="$(var mocha)/basestation.launch.xml"/>
  <arg name="model" default="" description="Who plans. By default the built-in planner does"/>
  <arg name="base_url" default=""/>
  <arg name="folder" default="spine-lab-state"/>
  <arg name="spine_lab" default="spine-lab"/>
  <arg name="python" default="/usr/bin/python3" description="The one that has rclpy"/>

  <let name="sigterm_timeout" value="20"/>
  <executable output="screen" cmd="$(var spine_lab) ros coordinator $(var team)
    --model=$(var model) --base-url=$(var base_url) --folder=$(var folder) --python=$(var python)"/>
  <executable if="$(var record)" cmd="ros2 bag record --all"/>
  <include if="$(var use_mocha)" file="$(var mocha_launch)"/>
</launch>
