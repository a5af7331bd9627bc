format: 2
name: AgileX PiPER
description: A leader and a follower on each of two CAN buses, and three cameras.
