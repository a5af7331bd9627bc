format: 2
name: Clearpath Jackal
description: Clearpath's ROS 2 platform, an Ouster lidar with DLIO, and a ZED camera, all running.
