# The base's topics are those of clearpath_common. Replace a200_0000 with your Husky's serial number.
# The sensors' topics are those of SPINE-HT's robots.
format: 2
interfaces:
  base:
    driver: ros2_base
    environment: ros
    topic: /a200_0000/platform/odom
    command_topic: /a200_0000/cmd_vel
    estop_topic: /a200_0000/platform/emergency_stop
    battery_topic: /a200_0000/platform/bms/state
  lidar:
    driver: ros2_sensor
    environment: ros
    topic: /ouster/points
    type: sensor_msgs/msg/PointCloud2
  lidar_odometry:
    driver: ros2_sensor
    environment: ros
    topic: /dlio/odom_node/odom
    type: nav_msgs/msg/Odometry
  camera:
    driver: ros2_sensor
    environment: ros
    topic: /zed/zed_node/left/image_rect_color
    type: sensor_msgs/msg/Image
