<launch>
  <node name="teleop" type="src/piper/teleop_node.py" required="true">
    <param name="ik_params" value="config/ik_params.yaml"/>
  </node>
</launch>
