"""As much of ROS as this rig needs: a master, launch files and nodes."""
