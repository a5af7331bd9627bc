<launch>
  <node name="piper_left" type="src/piper/arm_node.py" required="true">
    <param name="can_port" value="can_left"/>
    <param name="side" value="left"/>
  </node>
  <node name="piper_right" type="src/piper/arm_node.py" required="true">
    <param name="can_port" value="can_right"/>
    <param name="side" value="right"/>
  </node>
</launch>
