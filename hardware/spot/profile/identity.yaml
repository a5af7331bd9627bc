format: 2
name: Boston Dynamics Spot
description: A workspace with spot_ros2 built in it, whose driver is running and holds no lease.
