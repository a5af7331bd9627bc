<launch>
  <!-- What every ground robot runs. The files PLATFORM_all add navigation and vision. -->
  <arg name="team" description="SPINE-HT's team file"/>
  <arg name="name" description="This robot's name in it"/>
  <arg name="start_x" default="0" description="Where the origin of its odometry lies on the map"/>
  <arg name="start_y" default="0"/>
  <arg name="start_yaw" default="0"/>
  <arg name="odom_frame" default="odom"/>
  <arg name="use_transforms" default="true" description="false if you publish map to odom"/>
  <arg name="namespace" default="" description="Of its own topics and Nav2, if not the team file's"/>
  <arg name="record" default="false" description="Record every topic to a bag"/>
  <arg name="use_mocha" default="false"/>
  <arg name="mocha" default="mocha" description="The folder that `spine-lab ros mocha` wrote"/>
  <arg name="mocha_launch" default="$(var mocha)/$(var name).launch.xml"/>
  <arg name="model" default="" description="The vision model. Without one it cannot inspect"/>
  <arg name="base_url" default=""/>
  <arg name="rig" default="" description="Its rig folder, for the debugger to repair it"/>
  <arg name="spot" default="" description="A Spot's address"/>
  <arg name="folder" default="spine-lab-state"/>
  <arg name="spine_lab" default="spine-lab"/>
  <arg name="python" default="/usr/bin/python3" description="The one that has rclpy"/>

  <!-- A name with no leading slash lies in the robot's namespace. -->
  <arg name="odom_topic" default="odom"/>
  <arg name="image_topic" default="image"/>
  <arg name="costmap_topic" default="local_costmap/costmap"/>
  <arg name="battery_topic" default="battery_state"/>
  <arg name="labels_topic" default="detector/labels"/>
  <arg name="goal_topic" default="goal_pose"/>
  <arg name="navigate_action" default="navigate_to_pose"/>

  <executable output="screen" cmd="$(var spine_lab) ros robot $(var team) $(var name)
    --start-x=$(var start_x) --start-y=$(var start_y) --start-yaw=$(var start_yaw)
    --model=$(var model) --base-url=$(var base_url) --rig=$(var rig) --spot=$(var spot)
    --namespace=$(var namespace) --use-mocha=$(var use_mocha)
    --folder=$(var folder) --python=$(var python)
    --remap=odom:=$(var odom_topic)
    --remap=image:=$(var image_topic)
    --remap=local_costmap/costmap:=$(var costmap_topic)
    --remap=battery_state:=$(var battery_topic)
    --remap=detector/labels:=$(var labels_topic)
    --remap=goal_pose:=$(var goal_topic)
    --remap=navigate_to_pose/_action/status:=$(var navigate_action)/_action/status
    --remap=navigate_to_pose/_action/cancel_goal:=$(var navigate_action)/_action/cancel_goal"/>

  <executable if="$(var use_transforms)" cmd="ros2 run tf2_ros static_transform_publisher
    --x $(var start_x) --y $(var start_y) --yaw $(var start_yaw)
    --frame-id map --child-frame-id map_$(var name)"/>
  <executable if="$(var use_transforms)" cmd="ros2 run tf2_ros static_transform_publisher
    --frame-id map_$(var name) --child-frame-id $(var odom_frame)"/>
  <executable if="$(var record)" cmd="ros2 bag record --all"/>
  <include if="$(var use_mocha)" file="$(var mocha_launch)"/>
</launch>
