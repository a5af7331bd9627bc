"""ROS 2, through the user's own rclpy, which runs in a process and a Python of its own."""
