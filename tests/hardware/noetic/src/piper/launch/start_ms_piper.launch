<launch>
  <arg name="mode"/>
  <arg name="auto_enable"/>
  <node name="left" pkg="piper" type="node" output="screen"><param name="side" value="left"/></node>
  <node name="right" pkg="piper" type="node" output="screen"><param name="side" value="right"/></node>
</launch>
