format: 2
environments:
  ros: {source: [/opt/ros/noetic/setup.bash, devel/setup.bash]}
ros1: ros
outputs: [build, devel, install, logs]
