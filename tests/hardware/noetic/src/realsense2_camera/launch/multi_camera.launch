<launch>
  <arg name="serial_no_camera1" default="${front_camera_serial}"/>
  <arg name="serial_no_camera2" default="${left_wrist_camera_serial}"/>
  <arg name="serial_no_camera3" default="${right_wrist_camera_serial}"/>
  <node name="camera_f" pkg="realsense2_camera" type="node" output="screen">
    <param name="serial_no" type="str" value="$(arg serial_no_camera1)"/>
  </node>
  <node name="camera_l" pkg="realsense2_camera" type="node" output="screen">
    <param name="serial_no" type="str" value="$(arg serial_no_camera2)"/>
  </node>
  <node name="camera_r" pkg="realsense2_camera" type="node" output="screen">
    <param name="serial_no" type="str" value="$(arg serial_no_camera3)"/>
  </node>
</launch>
