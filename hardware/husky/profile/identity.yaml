format: 2
name: Clearpath Husky
description: Clearpath's ROS 2 platform, an Ouster lidar with DLIO, and a ZED camera, all running.
