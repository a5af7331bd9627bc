format: 2
name: AgileX PiPER
description: AgileX's workspace on ROS Noetic, which has not been run with this profile. A leader and a follower on each of two CAN buses, and three cameras.
