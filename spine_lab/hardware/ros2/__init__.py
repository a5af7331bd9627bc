"""ROS 2, through the user's own rclpy, which runs in a process and a Python of its own."""

SYSTEM_PYTHON = "/usr/bin/python3"
"""The Python for which ROS 2's packages install rclpy."""
