"""A team on ROS 2: its coordinator, its robots, and a twin to rehearse on."""
