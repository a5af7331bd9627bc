<launch>
  <!-- The vision node, for an autonomy server with no namespace. It needs the extra `perception`. -->
  <arg name="team" description="SPINE-HT's team file"/>
  <arg name="name" description="This robot's name in it"/>
  <arg name="image_topic" default="/zed/zed_node/left/image_rect_color"/>
  <arg name="depth_topic" default="/zed/zed_node/depth/depth_registered"/>
  <arg name="camera_info_topic" default="/zed/zed_node/depth/camera_info"/>
  <arg name="detector" default="" description="A Hugging Face name or a folder, if not the default"/>
  <arg name="use_camera_transform" default="true" description="false if a URDF places the camera"/>
  <arg name="camera_frame" default="zed_camera_link"/>
  <arg name="camera_x" default="0" description="How far ahead of base_link the camera is, in m"/>
  <arg name="camera_z" default="0" description="How far above it"/>
  <arg name="spine_lab" default="spine-lab"/>
  <arg name="python" default="/usr/bin/python3" description="The one that has rclpy"/>

  <executable output="screen" cmd="$(var spine_lab) ros vision $(var team) $(var name)
    --detector=$(var detector) --python=$(var python)
    --remap=image:=$(var image_topic)
    --remap=depth:=$(var depth_topic)
    --remap=camera_info:=$(var camera_info_topic)
    --remap=detector/labels:=/detector/labels
    --remap=detector/status:=/detector/status"/>
  <executable if="$(var use_camera_transform)" cmd="ros2 run tf2_ros static_transform_publisher
    --x $(var camera_x) --z $(var camera_z)
    --frame-id base_link --child-frame-id $(var camera_frame)"/>
</launch>
