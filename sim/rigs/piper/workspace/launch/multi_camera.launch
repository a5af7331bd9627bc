<launch>
  <arg name="serial_no_front" default="${front_camera_serial}"/>
  <arg name="serial_no_left" default="${left_wrist_camera_serial}"/>
  <arg name="serial_no_right" default="${right_wrist_camera_serial}"/>
  <arg name="fps" default="30"/>

  <node name="camera_f" type="src/piper/camera_node.py" required="true">
    <param name="serial_no" value="$(arg serial_no_front)"/>
    <param name="fps" value="$(arg fps)"/>
    <param name="preview" value="run/preview/front.ppm"/>
  </node>
  <node name="camera_l" type="src/piper/camera_node.py" required="true">
    <param name="serial_no" value="$(arg serial_no_left)"/>
    <param name="fps" value="$(arg fps)"/>
    <param name="preview" value="run/preview/left.ppm"/>
  </node>
  <node name="camera_r" type="src/piper/camera_node.py" required="true">
    <param name="serial_no" value="$(arg serial_no_right)"/>
    <param name="fps" value="$(arg fps)"/>
    <param name="preview" value="run/preview/right.ppm"/>
  </node>
</launch>
