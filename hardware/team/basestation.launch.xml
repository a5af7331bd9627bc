<launch>
  <!-- The coordinator. Leave it out if a notebook is to run the missions. -->
  <arg name="team" description="SPINE-HT's team file"/>
  <arg name="record" default="false" description="Record every topic to a bag"/>
  <arg name="use_mocha" default="false"/>
  <arg name="mocha_launch" default="" description="Your launch file for MOCHA"/>
  <arg name="model" default="" description="Who plans. By default the built-in planner does"/>
  <arg name="base_url" default=""/>
  <arg name="folder" default="spine-lab-state"/>
  <arg name="spine_lab" default="spine-lab"/>
  <arg name="python" default="/usr/bin/python3" description="The one that has rclpy"/>

  <executable output="screen" sigterm_timeout="20" cmd="$(var spine_lab) ros coordinator $(var team)
    --model=$(var model) --base-url=$(var base_url) --folder=$(var folder) --python=$(var python)"/>
  <executable if="$(var record)" cmd="ros2 bag record --all"/>
  <include if="$(var use_mocha)" file="$(var mocha_launch)"/>
</launch>
