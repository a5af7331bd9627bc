# The topics are those of spot_ros2. If its driver has a spot_name, put /NAME before each.
# The base has no command_topic: the autonomy server holds the lease, so the driver cannot walk it.
format: 2
interfaces:
  base:
    driver: ros2_base
    environment: ros
    topic: /odometry
    estop_topic: /status/estop
    estop_type: spot_msgs/msg/EStopStateArray
    battery_topic: /status/battery_states
    battery_type: spot_msgs/msg/BatteryStateArray
  depth_camera:
    driver: ros2_sensor
    environment: ros
    topic: /depth_registered/frontleft/image
    type: sensor_msgs/msg/Image
  camera: {driver: ros2_camera, environment: ros, topic: /camera/frontleft/image, fps: 2}
